"""Mistakes in who gets what, each at its line."""

import pytest

from helpers.in_memory import project_of
from helpers.plans import FILES, SETTINGS, base_with
from profile_compiler.project.compilation import compile_all

OWN = "profiles/support/companies/acme/own.yaml"
AGENT = "profiles/support/_agent.yaml"
CONTEXT = {AGENT: {"context": {"tier": {"enum": ["gold", "silver"]}, "seats": {"type": "integer"}}}}


def found(files):
    return [(d.severity, d.problem.kind, d.source and d.source[d.column - 1 :]) for d in diagnostics(files)]


def diagnostics(files):
    return compile_all(project_of(FILES | files)).diagnostics


def overlay(text, path="profiles/support/base.yaml"):
    return {path: f"overlays:\n  o:\n    params: {{model: large}}\n    {text}\n"}


def check(files, kind, at, severity="error"):
    ((actual_severity, actual_kind, rest),) = found(files)
    assert (actual_severity, actual_kind) == (severity, kind)
    assert rest.startswith(at), rest


@pytest.mark.parametrize(
    ("text", "kind", "at"),
    [
        ("for: {company: [acme, glbex]}", "unknown-target.company", "glbex"),
        ("for: {company: Acme}", "unknown-target.company", "Acme"),
        ("for: [{user: u}, {not: {labels: {plam: pro}}}]", "unknown-target.label", "plam"),
        ("for: {segment: erly}", "unknown-target.segment", "erly"),
        ("for: {env: [dev, prd]}", "unknown-target.environment", "prd"),
        ("for: {not: [{compny: acme}]}", "unknown-key.key", "compny"),
        ("for: {context: {account: {tier: gold}}}", "invalid-value.file", "{tier"),
        ("for: acme", "invalid-value.file", "acme"),
        ("for: {}", "invalid-value.file", "{}"),
        ("for: {labels: {}}", "invalid-value.file", "{}"),
        ("share: 101", "invalid-value.file", "101"),
        ("share: 25%", "invalid-value.file", "25%"),
        ("unit: team", "invalid-value.file", "team"),
    ],
)
def test_a_faulty_key(text, kind, at):
    check(overlay(text), kind, at)


@pytest.mark.parametrize("text", ["for:", "share:", "unit:", "for: {company: }", "for: {not: }", "for: [~]"])
def test_an_empty_key_never_widens_who_gets_it(text):
    assert [(severity, kind) for severity, kind, _ in found(overlay(text))] == [
        ("error", "invalid-value.file")
    ]


def test_a_value_that_no_company_has_is_a_warning():
    check(overlay("for: {labels: {plan: [pro, gold]}}"), "unknown-target.label-value", "gold", "warning")


def test_without_a_list_an_unknown_company_is_a_warning():
    files = overlay("for: {company: acme}") | {"profile-compiler.yaml": "environments: [dev]"}
    check(files, "unknown-target.company", "acme", "warning")
    assert found(files | {OWN: "extends: base"}) == []


@pytest.mark.parametrize(
    ("text", "kind", "at"),
    [
        ("for: {company: [acme, globex]}", "isolation.target", "globex"),
        ("for: {not: {company: 7002}}", "isolation.target", "7002"),
        ("for: {company: glbex}", "isolation.target", "glbex"),
        ("for: {not: {segment: early}}", "isolation.segment", "early"),
        ("for: {segment: late}", "isolation.segment", "late"),
    ],
)
@pytest.mark.parametrize("path", [OWN, "profiles/_shared/companies/acme/own.yaml"])
def test_a_companys_file_names_no_other(text, kind, at, path):
    files = overlay(text, path) | {"profile-compiler.yaml": SETTINGS + "  late: {not: {segment: early}}"}
    check(files, kind, at)


def test_a_companys_file_can_name_itself_and_labels():
    assert found(overlay("for: [{company: 7001}, {labels: {plan: starter}}]", OWN)) == []


def test_a_fault_in_a_segment_is_reported_once_where_it_is_written():
    settings = SETTINGS.replace("[acme, initech]", "[acme, intech]")
    check({"profile-compiler.yaml": settings}, "unknown-target.company", "intech")


def test_segments_cannot_go_round():
    settings = SETTINGS + "  a: {not: {segment: b}}\n  b: {segment: [early, a]}\n"
    check({"profile-compiler.yaml": settings}, "invalid-value.segment-cycle", "a]")


@pytest.mark.parametrize("step", ["{{segment: s{0}}}", "{{segment: s{0}, not: {{segment: s{0}}}}}"])
@pytest.mark.parametrize("order", [list, reversed])
def test_segments_that_nest_without_end_are_refused_or_flat(step, order):
    lines = [f"  s{number + 1}: {step.format(number)}\n" for number in range(300)]
    settings = SETTINGS + "  s0: {user: u}\n" + "".join(order(lines))
    kinds = {kind for _, kind, _ in found({"profile-compiler.yaml": settings})}
    assert kinds == (set() if "not" not in step and order is list else {"limit-exceeded.target"})


@pytest.mark.parametrize(
    ("text", "kind", "at"),
    [
        ("for: {context: {teir: gold}}", "unknown-target.context-key", "teir"),
        ("for: {context: {tier: glod}}", "unknown-target.context-value", "glod"),
        ("for: {context: {seats: '5'}}", "unknown-target.context-value", "'5'"),
        ("unit: context.team", "unknown-target.context-key", "context.team"),
        ("when: has(context.teir)", "unknown-target.context-key", "context.teir"),
        ("when: context['teir'] == 1", "unknown-target.context-key", "context['teir']"),
        ("when: ('teir' in context)", "unknown-target.context-key", "'teir'"),
        ("when: context.seats > 1 && context.tier != 'glod'", "unknown-target.context-value", "'glod'"),
        ("when: context.tier in ['gold', 'glod']", "unknown-target.context-value", "'glod'"),
        ("when: ('glod' == context.tier)", "unknown-target.context-value", "'glod'"),
    ],
)
def test_the_agents_context_binds_for_and_conditions(text, kind, at):
    assert found(overlay(text)) == []
    check(overlay(text) | CONTEXT, kind, at)


@pytest.mark.parametrize(
    "when",
    [
        "context.tier == 'go' + 'ld'",
        "('x' + context.tier == 'xgold')",
        "user == 'context.other'",
        "context.size() > 0",
    ],
)
def test_what_only_looks_impossible_passes(when):
    assert found(overlay(f"when: {when}") | CONTEXT) == []


def test_the_agents_context_binds_computed_values_and_segments():
    check({OWN: "computed: {tone: context.teir}"} | CONTEXT, "unknown-target.context-key", "context.teir")
    settings = {"profile-compiler.yaml": SETTINGS + "  gold: {context: {tier: glod}}"}
    check(overlay("for: {segment: gold}") | settings | CONTEXT, "unknown-target.context-value", "gold}")


def test_a_contexts_schema_is_checked():
    assert [d.code for d in diagnostics({AGENT: "context: {tier: {type: strng}}"})] == ["invalid-schema"]


def test_nobody_can_replace_or_drop_the_agents_overlay():
    check(overlay("", AGENT) | overlay("", OWN), "duplicate-name.agents-overlay", "o:")
    check(overlay("", AGENT) | {OWN: "extends: base\noverlays: {o: null}"}, "nothing-to-unset.layer", "o:")


def test_the_agents_overlay_is_checked_like_any_other():
    check({AGENT: "overlays: {o: {params: {modle: x}}}"}, "unknown-param.by-schema", "modle")
    assert [(d.code, d.file) for d in diagnostics({AGENT: "overlays: {o: {params: {model: 5}}}"})] == [
        ("invalid-value", AGENT)
    ]
    check(
        {AGENT: "overlays: {o: {remove: {tools: [sql, serch]}}}"}, "nothing-to-unset.item", "serch", "warning"
    )
    foreign = {
        AGENT: "overlays: {o: {files: {prompt: companies/acme/p.md}}}",
        "profiles/support/companies/acme/p.md": "x",
    }
    assert [d.code for d in diagnostics(foreign)] == ["isolation"]


def test_a_removal_for_one_environment_must_find_something_there():
    check(overlay("for: {env: dev}\n    remove: {tools: [serch]}"), "nothing-to-unset.item", "serch")


def test_the_long_form_of_an_experiment_is_checked():
    variants = {"a": {"share": 60}, "b": {"share": 60}}
    for experiment, kind in (
        ({"variants": variants}, "invalid-value.shares"),
        ({"unit": "company", "varients": variants}, "unknown-key.key"),
        ({"unit": "company"}, "missing-key.key"),
        ({"variants": {"a": {}}}, "missing-key.key"),
        ({"starts": "2030-02-01", "expires": "2030-01-01", "variants": {}}, "invalid-value.layer-dates"),
    ):
        assert [kind for _, kind, _ in found(base_with(experiments={"e": experiment}))] == [kind]


def test_two_faults_in_one_layer_hide_none_in_the_next():
    experiments = {"a": {"for": {"user": "u"}, "warm": {}}, "b": {"for": {"segment": "erly"}, "variants": {}}}
    kinds = {kind for _, kind, _ in found(base_with(experiments=experiments))}
    assert kinds == {"missing-key.key", "unknown-key.key", "unknown-target.segment"}


def labelled(labels, named="plan: enterprise", segments=""):
    companies = f"companies:\n  a: {{labels: {{{named}}}}}\n  b: {{labels: {{{labels}}}}}\n"
    return {"profile-compiler.yaml": companies + segments} | overlay(f"for: {{labels: {{{named}}}}}")


@pytest.mark.parametrize("slip", ["Enterprise", "enterprize", "enterprse", "entreprise", "enterprises"])
def test_a_companys_misspelt_label_is_a_warning_at_its_line(slip):
    check(labelled(f"plan: {slip}"), "unknown-target.label-slip", slip, "warning")


def test_so_is_a_misspelt_key():
    check(labelled("plna: starter"), "unknown-target.label-slip", "plna", "warning")


@pytest.mark.parametrize(
    ("named", "other"),
    [
        ("region: us-east-1", "region: us-east-2"),
        ("region: northeast", "region: northwest"),
        ("tier: tier-a", "tier: tier-b"),
        ("locale: en-us", "locale: en-uk"),
        ("plan: pro", "plan: pro+"),
        ("seats: '1000'", "seats: '10000'"),
        ("plan: pro", "plan: pro, plans: old"),
    ],
)
def test_labels_that_are_only_near_are_quiet(named, other):
    assert found(labelled(other, named)) == []


def test_a_segment_says_that_a_near_label_is_meant():
    segments = "segments: {others: {not: [{labels: {country: [iceland, ireland]}}]}}"
    assert found(labelled("country: iceland", "country: ireland", segments)) == []


def test_a_misspelt_time_zone_is_a_warning():
    check(
        overlay("when: now.getHours('Europe/Pariss') > 8"), "invalid-expression.time-zone", "Eur", "warning"
    )
    computed = base_with(computed={"tone": "string(now.getDate('Paris'))"})
    assert [kind for _, kind, _ in found(computed)] == ["invalid-expression.time-zone"]
    assert found(overlay("when: now.getHours('Europe/Paris') > now.getHours('+02:00')")) == []


@pytest.mark.parametrize(
    ("files", "hint"),
    [
        (overlay("when: labels.plan == 'pro'"), "give an overlay `for: {labels: …}`"),
        (overlay("computed: {}"), "`computed` belongs at a profile's top level"),
        ({OWN: "labels: {plan: pro}"}, "only profile-compiler.yaml gives `labels`"),
        ({OWN: "agents: {}"}, "only a file under profiles/_shared/"),
        ({"profile-compiler.yaml": SETTINGS.replace("id: 7002", "tier: a")}, "put it under `labels:`"),
    ],
)
def test_a_key_in_the_wrong_place_is_told_where_it_goes(files, hint):
    assert [hint in each.hint for each in diagnostics(files)] == [True]
