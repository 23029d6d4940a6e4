import pytest

from helpers.bundles import ACME_ID, MARKER, all_text_of, load_default
from profile_loader import IntegrationError, SecretError

EXTERNAL = {"external_integrations": {"Crm": {"public": ["Url"]}}, "companies": {"acme": {"id": ACME_ID}}}


def sources(**extra):
    fields = {"url": "Url", "apiKey": "Key"}
    return {"integrations": {name: {"integration": "Crm", "field": fields[name], **extra} for name in fields}}


@pytest.fixture
def records(repo, age_key):
    repo.allow(age_key.public)
    for company in ("acme", "globex"):
        repo.write(
            {f"profiles/_integrations/companies/{company}/crm.yaml": {"fields": {"Url": f"{company}-url"}}}
        )
        secrets = {"Key": f"{company}-key", "_company": company}
        repo.encrypt(f"profiles/_integrations/companies/{company}/crm.sops.yaml", secrets)
    return repo


def test_the_callers_company_decides_whose_record_is_read(records):
    profiles = load_default(records, sources())
    for company in ("acme", "globex"):
        run = profiles.resolve(company=company)
        assert (run.data, run.secret("apiKey")) == ({"url": f"{company}-url"}, f"{company}-key")
    with pytest.raises(IntegrationError, match=r"Crm\.Url, and the company 'initech' has none"):
        profiles.resolve(company="initech")
    with pytest.raises(IntegrationError, match="this run has no company"):
        profiles.resolve()


def test_a_missing_secret_field_fails_only_when_it_is_used(records):
    run = load_default(records, sources()).resolve(company="initech", data={"url": "given"})
    assert run.data == {"url": "given"}
    with pytest.raises(IntegrationError, match=r"Crm\.Key"):
        run.secret("apiKey")


def test_optional_fields_are_left_out(records):
    run = load_default(records, sources(optional=True)).resolve(company="initech")
    assert run.with_secrets() == {}
    with pytest.raises(SecretError, match="no secret 'apiKey'"):
        run.secret("apiKey")


def test_preferring_the_profile_keeps_the_callers_data_where_an_optional_field_is_absent(records):
    profiles = load_default(records, sources(optional=True))
    given = {"url": "own-url", "apiKey": "own-key"}
    assert profiles.resolve(company="initech", data=given, prefer="profile").with_secrets() == given
    acme = profiles.resolve(company="acme", data=given, prefer="profile")
    assert acme.with_secrets() == {"url": "acme-url", "apiKey": "acme-key"}


def test_the_application_is_asked_each_time_and_for_a_secret_only_on_use(repo):
    asked = []

    def lookup(company, integration, field):
        asked.append((company, company.id, integration, field))
        return f"answer-{len(asked)}"

    profiles = load_default(repo, sources(), settings=EXTERNAL, integrations=lookup)
    run = profiles.resolve(company=ACME_ID.lower())
    assert asked == [("acme", ACME_ID, "Crm", "Url")]
    assert [run.secret("apiKey"), run.secret("apiKey")] == ["answer-2", "answer-3"]
    profiles.resolve(company="unlisted")
    assert asked[-1] == ("unlisted", "unlisted", "Crm", "Url")


@pytest.mark.parametrize(
    ("lookup", "message"),
    [
        (None, r"pass load\(integrations="),
        (lambda *_: None, "'acme' has none"),
        (lambda *_: 5, "type integer, not string"),
        (lambda *_: {}[MARKER], "it raised KeyError"),
    ],
)
def test_a_lookup_that_fails(repo, lookup, message):
    with pytest.raises(IntegrationError, match=message) as caught:
        load_default(repo, sources(), settings=EXTERNAL, integrations=lookup).resolve(company="acme")
    assert MARKER not in all_text_of(caught.value)
