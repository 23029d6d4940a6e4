"""What a global profile says of a company that the bundle does not serve."""

import pytest

BASE = "profiles/bot/base.yaml"


def with_base(repo, base, globex):
    settings = {"companies": {"acme": {}, "globex": globex}, "segments": {"gone": {"company": "globex"}}}
    schema = {"properties": {"tone": {}}}
    return repo.write({"profile-compiler.yaml": settings, "schemas/bot.schema.yaml": schema, BASE: base})


def aimed_at(target):
    return {"default": True, "overlays": {"own": {"for": target, "params": {"tone": "CANARY"}}}}


@pytest.mark.parametrize(
    "target", [{"company": "globex"}, {"segment": "gone", "user": "u-1"}, [{"company": "globex"}] * 2]
)
def test_a_layer_for_one_that_is_switched_off_leaves_the_bundle(repo, target):
    version = with_base(repo, aimed_at(target), {}).load("bot").resolve().profile.version
    assert (
        with_base(repo, aimed_at(target), {"active": False}).load("bot").resolve().profile.version == version
    )
    assert "CANARY" not in repo.read("dist/bot.json")


@pytest.mark.parametrize(
    "target",
    [{"company": ["globex", "acme"]}, {"not": {"company": "globex"}}, [{"company": "globex"}, {"user": "u"}]],
)
def test_one_that_others_get_too_stays(repo, target):
    profiles = with_base(repo, aimed_at(target), {"active": False}).load("bot")
    assert profiles.resolve(company="acme", user="u").data == {"tone": "CANARY"}


@pytest.mark.parametrize(
    ("expression", "warns"),
    [
        ('{"globex": "a", "acme": "b"}[company]', True),
        ('company.startsWith("globex")', True),
        ('"globex" in [company]', True),
        ('context.company == "globex"', False),
        ('"company" + "globex"', False),
    ],
)
def test_an_expression_that_names_another_in_any_way_is_a_warning(repo, expression, warns):
    built = with_base(repo, {"computed": {"tone": expression}}, {}).run("build", "--company", "acme")
    assert built.exit_code == 0
    assert ("names-company" in built.output) == warns
