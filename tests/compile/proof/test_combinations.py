import pytest

from helpers.in_memory import project_of
from profile_compiler.compile.checks import values
from profile_compiler.project.compilation import compile_all

CLASH = {"not": {"properties": {"a": {"const": 1}, "b": {"const": 1}}, "required": ["a", "b"]}}
A, B = {"params": {"a": 1}}, {"params": {"b": 1}}
PLANS = {"acme": {"labels": {"plan": "big"}}, "globex": {"labels": {"plan": "small"}}}


def found(profile, schema=CLASH, files=(), **settings):
    sources = {
        "profile-compiler.yaml": {"companies": PLANS, **settings},
        "schemas/x.schema.json": {"properties": {"a": {}, "b": {}}} | schema,
        "profiles/x/base.yaml": profile,
    }
    return compile_all(project_of(sources | dict(files))).diagnostics


def severities(*arguments, **keys):
    return [each.severity for each in found(*arguments, **keys)]


def both(one, other):
    return {"overlays": {"one": one | A, "other": other | B}}


def experiment(section):
    return {"v": {"share": 50, **section}}


@pytest.fixture
def checked(monkeypatch):
    """The runs that are held to the schema."""
    runs, check_run = [], values.check_run
    monkeypatch.setattr(values, "check_run", lambda *arguments: runs.append(1) or check_run(*arguments))
    return runs


def test_two_experiments_that_clash_name_a_user_who_gets_both(repo):
    [fault] = found(profile := {"default": True, "experiments": {"e": experiment(A), "f": experiment(B)}})
    assert "with the variant `v` of `e` and the variant `v` of `f` together" in fault.message
    repo.write({"schemas/x.schema.json": {"properties": {"a": {}, "b": {}}}, "profiles/x/base.yaml": profile})
    user = fault.message.partition("it hits a run with user ")[2].strip("`")
    assert repo.load("x").resolve(user=user).data == {"a": 1, "b": 1}


@pytest.mark.parametrize(
    ("one", "apart", "meeting"),
    [
        ({"expires": "2040-01-31"}, {"starts": "2040-02-01"}, {"starts": "2040-01-31"}),
        (
            {"for": {"company": "acme"}},
            {"for": {"labels": {"plan": "small"}}},
            {"for": {"labels": {"plan": "big"}}},
        ),
        ({"for": {"user": "ann"}}, {"for": {"not": {"user": "ann"}}}, {"for": {"not": {"user": "bob"}}}),
        ({"for": {"context": {"k": 1}}}, {"for": {"context": {"k": True}}}, {"for": {"context": {"j": 2}}}),
        ({"for": {"env": "dev"}}, {"for": {"env": "prod"}}, {"for": {"env": ["dev", "prod"]}}),
    ],
    ids=str,
)
def test_only_layers_that_can_meet_are_combined(one, apart, meeting):
    assert severities(both(one, apart), environments=["dev", "prod"]) == []
    assert severities(both(one, meeting), environments=["dev", "prod"]) == ["error"]


def test_a_profile_that_has_expired_gets_no_later_overlay():
    assert severities(both({}, {"starts": "2090-01-01"}) | {"expires": "2080-01-01"}) == []


def test_a_fault_that_needs_a_when_and_a_variant_is_a_warning():
    [fault] = found({"overlays": {"o": {"when": "context.x == 1", **A}}, "experiments": {"e": experiment(B)}})
    assert (fault.severity, "if the `when` of `o` holds" in fault.message) == ("warning", True)


def test_a_when_is_taken_to_hold_for_one_overlay_and_for_all_together():
    when = {"when": "context.x == 1"}
    assert severities({"overlays": {"o": when | B}} | A) == ["error"]
    assert severities(both(when, when)) == ["error"]


def test_a_bad_value_that_nobody_gets_yet_is_a_warning():
    [fault] = found({"overlays": {"o": {"share": 0, **A}}}, {"properties": {"a": {"const": 0}}})
    assert (fault.severity, fault.message.endswith("no run gets this value yet")) == ("warning", True)


def test_what_a_share_of_0_would_break_is_a_warning_until_it_is_raised():
    [fault] = found(both({}, {"share": 0}))
    assert fault.severity == "warning" and fault.message.endswith("together, once a `share: 0` is raised")
    assert severities(both({}, {"share": 1})) == ["error"]
    assert severities(both({"for": {"user": "u"}}, {"share": 0, "for": {"user": "v"}})) == []


def test_an_overlay_for_one_environment_is_not_blamed_in_another():
    profile = {"overlays": {"o": {"for": {"env": "prod"}, **A}}}
    assert severities(profile, {"properties": {"a": {"const": 0}}}, environments=["dev", "prod"]) == ["error"]


def test_an_abstract_profiles_layers_are_judged_in_its_heirs():
    overlays = {name: {"share": 50, "append": {"a": [name]}} for name in ("p", "q")}
    base, schema = {"abstract": True, "overlays": overlays}, {"properties": {"a": {"maxItems": 1}}}
    assert (
        severities(base, schema, {"profiles/x/heir.yaml": {"extends": "base", "overlays": {"p": None}}}) == []
    )
    assert severities(base, schema, {"profiles/x/heir.yaml": {"extends": "base"}}) == ["error"]


def independent(count, section):
    return {"overlays": {f"o{n}": {"for": {"context": {f"k{n}": 1}}, **section(n)} for n in range(count)}}


FIFTY = {f"p{n}": {"type": "integer", "default": 0} for n in range(50)}


@pytest.mark.parametrize(
    ("properties", "section"),
    [
        (FIFTY, lambda n: {"params": {f"p{n}": 1}}),
        (FIFTY, lambda n: {"params": {"p0": n}}),
        ({"a": {"properties": FIFTY, "default": {}}}, lambda n: {"params": {"a": {f"p{n}": 1}}}),
        ({"a": {"items": {"type": "integer"}, "default": []}}, lambda n: {"append": {"a": [n]}}),
    ],
)
def test_fifty_independent_overlays_cost_fifty_checks(checked, properties, section):
    assert found(independent(50, section), {"properties": properties}) == []
    assert len(checked) == 1 + 50


def test_companies_with_the_same_layers_are_proven_once(checked):
    companies = {f"c{n}": {} for n in range(30)}
    files = {
        f"profiles/x/companies/{name}/own.yaml": {"extends": "base", "params": {"p9": 1}}
        for name in companies
    }
    base = independent(50, lambda n: {"params": {f"p{n}": 1, "p9": 2}})
    assert found(base, {"properties": FIFTY}, files, companies=companies) == []
    assert len(checked) <= len(companies) + 1 + 2 * 50


@pytest.mark.parametrize(("count", "codes"), [(12, []), (13, ["unproven"])])
def test_past_4096_combinations_is_unproven(count, codes):
    faults = found(
        independent(count, lambda n: {"append": {"a": [n]}}), {"properties": {"a": {"maxItems": 20}}}
    )
    assert [(each.severity, each.code) for each in faults] == [("warning", code) for code in codes]


def test_a_constraint_that_many_combinations_break_is_one_error():
    profile = independent(8, lambda n: {"append": {"a": [n]}})
    assert severities(profile, {"properties": {"a": {"maxItems": 3}}}) == ["error"]


def template(text, **properties):
    return {
        "properties": {"prompt": {"x-template": "jinja", "default": text}, "a": {}, "b": {}, **properties}
    }


@pytest.mark.parametrize(
    "text", ["{% if a %}{{ 1 // (b - 1) }}{% endif %}", "{% set n = a %}{{ 1 // (n + b - 2) }}"]
)
def test_a_template_is_tried_with_the_values_that_one_statement_reads(text):
    profile = {"params": {"a": 0, "b": 0}, "experiments": {"e": experiment(A), "f": experiment(B)}}
    assert severities(profile, template(text)) == ["error"]


def test_a_template_and_its_variable_may_come_from_two_overlays():
    def profile(plan):
        text = {"for": {"company": "acme"}, "params": {"prompt": "{{ a }}"}}
        return {"overlays": {"text": text, "value": {"for": {"labels": {"plan": plan}}, **A}}}

    assert severities(profile("big"), template("Hi")) == []
    assert severities(profile("small"), template("Hi")) == ["error"]


def test_a_template_does_not_tie_what_it_only_prints():
    schema = template(" ".join(f"{{{{ {name} }}}}" for name in FIFTY) + "{{ a | join }}", **FIFTY)
    profile = independent(50, lambda n: {"params": {f"p{n}": 1}, "append": {"a": [n]}})
    assert found(profile | {"params": {"a": []}}, schema) == []


def test_two_variants_can_close_a_cycle_of_templates():
    schema = {"properties": dict.fromkeys("ab", {"x-template": "braces", "default": ""})}
    experiments = {"e": experiment({"params": {"a": "{b}"}}), "f": experiment({"params": {"b": "{a}"}})}
    assert severities({"experiments": experiments}, schema) == ["error"]


def test_a_computed_value_is_held_to_the_schema_under_two_variants():
    schema = {"properties": {name: {"type": "integer", "maximum": 1} for name in "abc"}}
    profile = {"params": {"a": 0, "b": 0}, "computed": {"c": "params.a + params.b"}}
    assert severities(profile | {"experiments": {"e": experiment(A)}}, schema) == []
    assert severities(profile | {"experiments": {"e": experiment(A), "f": experiment(B)}}, schema) == [
        "error"
    ]


@pytest.mark.parametrize(("company", "expected"), [("acme", ["error"]), ("globex", [])])
def test_a_record_meets_only_the_layers_that_its_company_gets(company, expected):
    schema = {"if": {"required": ["a"]}, "then": {"properties": {"b": {"maximum": 1}}}}
    profile = {
        "integrations": {"b": {"integration": "crm", "field": "seats"}},
        "overlays": {"o": {"for": {"company": company}, **A}},
    }
    record = {"profiles/_integrations/companies/acme/crm.yaml": {"fields": {"seats": 5}}}
    assert severities(profile, schema, record) == expected
