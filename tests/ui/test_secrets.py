import pytest

from helpers.pages import WebClient, files_of

VALUE = "mk-a-brand-new-value"
BOX = "param-mailerApiKey"
EUROPE = {"agent": "marketing", "slug": "europe", "name": "mailerApiKey"}
RETAIL = {"agent": "marketing", "name": "Retail", "company": "acme", "parent": "europe"}


def secret_of(repo, profile, env="prod", **caller):
    return repo.load("marketing", env).resolve(profile, **caller).secret("mailerApiKey")


def is_written(repo, text):
    return any(text.encode() in content for content in files_of(repo.root).values())


def test_a_secret_is_set_for_one_environment_and_never_shown(example):
    old = secret_of(example, "europe", "dev")
    visitor = WebClient(example)
    saved = visitor.get("secret", **EUROPE, env="prod").submit({BOX: VALUE})
    assert "The secret is saved" in saved.text
    assert (secret_of(example, "europe"), secret_of(example, "europe", "dev")) == (VALUE, old)
    assert VALUE not in saved.html + visitor.get("secret", **EUROPE, env="prod").html
    assert not is_written(example, VALUE)


def test_a_secret_can_have_several_lines(example):
    WebClient(example).get("secret", **EUROPE, env="prod").submit({BOX: "mk-one\r\ntwo"})
    assert secret_of(example, "europe") == "mk-one\ntwo"


@pytest.mark.parametrize(
    ("value", "message"), [("wrong-shape", "starts with mk-"), ("", "Type the new value")]
)
def test_a_refused_secret_is_not_repeated(example, value, message):
    before = files_of(example.root)
    page = WebClient(example).get("secret", **EUROPE).submit({BOX: value})
    assert page.status == 422 and message in page.notes(BOX)
    assert "wrong-shape" not in page.html
    assert files_of(example.root) == before


def test_with_public_keys_only_the_file_is_started_afresh(example, monkeypatch):
    with monkeypatch.context() as keyless:
        keyless.delenv("SOPS_AGE_KEY_FILE")
        refused = WebClient(example).get("secret", **EUROPE, env="prod").submit({BOX: VALUE})
        assert "no private key" in refused.notes(BOX)
        refused.submit({BOX: VALUE, "replace": "on"})
    assert secret_of(example, "europe") == VALUE


def test_a_secrets_file_that_changed_meanwhile_is_not_replaced(example):
    page = WebClient(example).get("secret", **EUROPE, env="prod")
    example.encrypt("profiles/marketing/europe.prod.sops.yaml", {"mailerApiKey": "mk-theirs"})
    assert "changed meanwhile" in page.submit({BOX: VALUE, "replace": "on"}).text
    assert secret_of(example, "europe") == "mk-theirs"


def test_only_a_secret_can_be_set_as_one(example):
    assert WebClient(example).get("secret", **EUROPE | {"name": "region"}).status == 404


def test_a_new_profile_is_saved_with_its_secret(example):
    page = WebClient(example).get("create", **RETAIL)
    assert "Give it its own, or do without" in page.submit().notes("param-mailerApiKey")
    refused = page.submit({"param-mailerApiKey": "wrong-shape"})
    assert "starts with mk-" in refused.notes("param-mailerApiKey") and "wrong-shape" not in refused.html
    review = refused.submit({"param-mailerApiKey": VALUE})
    assert VALUE not in review.html
    assert "Saved." in review.submit(save=True).text
    assert secret_of(example, "Retail", company="acme") == VALUE
    assert not is_written(example, VALUE)


def test_a_new_profile_can_do_without_an_inherited_secret(example):
    WebClient(example).get("create", **RETAIL).save({"drop.param-mailerApiKey": "on"})
    assert (
        "mailerApiKey"
        not in example.load("marketing", "prod").resolve("Retail", company="acme").with_secrets()
    )
