"""The compiler against a naive model of inheritance, and against an independent validator."""

import copy
import json
from hashlib import sha256

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.in_memory import errors_of, project_of
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.project.preview import preview

SCHEMA = {"properties": {"a": {"default": {"x": 0}}, "b": {}, "c": {}}}
leaf = st.integers(0, 3) | st.none() | st.lists(st.integers(0, 3), max_size=2)
value = st.recursive(leaf, lambda inner: st.dictionaries(st.sampled_from("xy"), inner), max_leaves=3)
params = st.dictionaries(st.sampled_from("abc"), value)
section = st.fixed_dictionaries(
    {},
    optional={
        "params": params,
        "unset": st.lists(st.sampled_from(["a", "b", "a.x", "a.x.y", "c.y"]), max_size=1),
    },
)


@st.composite
def families(draw, sections=section):
    family = {}
    for index in range(draw(st.integers(1, 6))):
        parents = draw(st.lists(st.sampled_from(list(family)), unique=True, max_size=3)) if family else []
        family[f"p{index}"] = {"extends": parents, **draw(sections), "environments": {"dev": draw(sections)}}
    return family


def lineage(family, slug, seen):
    for parent in family[slug]["extends"]:
        if parent not in seen:
            lineage(family, parent, seen)
    seen.append(slug)
    return seen


def lay(target, patch):
    for key, item in patch.items():
        if isinstance(item, dict) and isinstance(target.get(key), dict):
            lay(target[key], item)
        else:
            target[key] = copy.deepcopy(item)


def remove(target, path):
    head, _, rest = path.partition(".")
    if not isinstance(target, dict) or head not in target:
        return False
    return remove(target[head], rest) if rest else target.pop(head) is not ...


def naive(family, slug, env, start, overlays=()):
    """The values, and the sections of the profile's own file whose `unset` found nothing."""
    data, idle = copy.deepcopy(start), set()
    for name in lineage(family, slug, []):
        for where, part in (("all", family[name]), ("env", family[name]["environments"].get(env, {}))):
            if not all(remove(data, path) for path in part.get("unset", ())) and name == slug:
                idle.add(where)
            lay(data, part.get("params", {}))
        for overlay, body in family[name].get("overlays", {}).items():
            lay(data, body["params"] if overlay in overlays else {})
    return data, idle


def sources(family, schema):
    files = {f"profiles/a/{slug}.yaml": file for slug, file in family.items()}
    return files | {
        "schemas/a.schema.json": schema,
        "profile-compiler.yaml": {"environments": ["dev", "prod"]},
    }


@settings(max_examples=300)
@given(families())
def test_inheritance_matches_the_model(family):
    project = project_of(sources(family, SCHEMA))
    agent = project.agent("a")
    idle_files = set()
    for slug in family:
        (dev, dev_idle), (prod, prod_idle) = (
            naive(family, slug, env, {"a": {"x": 0}}) for env in ("dev", "prod")
        )
        assert (agent.profiles["dev"][slug].params, agent.profiles["prod"][slug].params) == (dev, prod)
        if "env" in dev_idle or "all" in dev_idle & prod_idle:
            idle_files.add(("nothing-to-unset", f"profiles/a/{slug}.yaml"))
    errors = (problem for problem in agent.problems if problem.severity == "error")
    assert {(problem.code, problem.place.file) for problem in errors} == idle_files


steady_params = st.fixed_dictionaries(
    {}, optional={"a": st.dictionaries(st.sampled_from("xy"), leaf, min_size=1), "b": leaf}
)


@given(families(st.fixed_dictionaries({"params": steady_params})), st.data())
def test_overlays_in_the_bundle_match_the_model(family, data):
    for slug, file in family.items():
        file["overlays"] = {slug: {"when": f"context.{slug}", "params": data.draw(steady_params)}}
    switched_on = data.draw(st.sets(st.sampled_from(list(family))))
    project = project_of(sources(family, SCHEMA))
    for slug in family:
        run = preview(project, "a", "dev", slug, context=dict.fromkeys(switched_on, True))
        assert run.data == naive(family, slug, "dev", {"a": {"x": 0}}, switched_on)[0]


constraints = st.sampled_from(
    [
        {},
        {"type": "integer", "maximum": 2},
        {"type": ["object", "null"], "required": ["x"]},
        {"enum": [0, 1, None]},
        {"anyOf": [{"type": "array", "minItems": 1}, {"type": "object"}]},
        {"oneOf": [{"type": "integer"}, {"minimum": 2}]},
        {"not": {"type": "null"}},
        {"additionalProperties": {"type": "integer"}},
        {"propertyNames": {"const": "x"}, "uniqueItems": True},
    ]
)
whole = st.sampled_from(
    [
        {},
        {"required": ["b"]},
        {"dependentRequired": {"b": ["c"]}},
        {"if": {"required": ["c"]}, "then": {"properties": {"b": {"const": 1}}}},
        {"oneOf": [{"required": ["b"]}, {"required": ["c"]}]},
    ]
)


@settings(max_examples=200)
@given(
    families(st.fixed_dictionaries({"params": params})),
    st.tuples(constraints, constraints, constraints),
    whole,
)
def test_jsonschema_agrees_on_what_is_valid(family, per_parameter, of_whole):
    schema = {"properties": dict(zip("abc", per_parameter, strict=True))} | of_whole
    oracle = jsonschema.Draft202012Validator(schema)
    project = project_of(sources(family, schema))
    invalid = {
        slug
        for slug in family
        for env in ("dev", "prod")
        if not oracle.is_valid(naive(family, slug, env, {})[0])
    }
    assert {slug for found in errors_of(project) for slug in found.profiles} == invalid
    for slug in () if invalid else family:
        oracle.validate(preview(project, "a", "prod", slug).data)


SECRET_IS_X = {"properties": {"late": {"const": "x"}}}
SECRET_IS_Y = {"properties": {"late": {"const": "y"}}}
NEEDS_B = {"required": ["b"]}


@pytest.mark.parametrize(
    ("constraint", "is_certain"),
    [
        ({"required": ["late"]}, False),
        (SECRET_IS_Y, False),
        ({"if": SECRET_IS_X, "then": NEEDS_B}, False),
        ({"if": SECRET_IS_Y, "else": NEEDS_B}, False),
        ({"not": SECRET_IS_X}, False),
        ({"anyOf": [SECRET_IS_Y, NEEDS_B]}, False),
        ({"oneOf": [SECRET_IS_X, {"required": ["a"]}]}, False),
        ({"oneOf": [SECRET_IS_Y, NEEDS_B]}, False),
        ({"allOf": [{"$ref": "#/$defs/c"}], "$defs": {"c": {"if": SECRET_IS_X, "then": NEEDS_B}}}, False),
        ({"dependentSchemas": {"a": {"if": SECRET_IS_X, "then": NEEDS_B}}}, False),
        ({"dependentRequired": {"late": ["b"]}}, True),
        ({"if": {"required": ["late"]}, "then": NEEDS_B}, True),
        ({"if": SECRET_IS_X | NEEDS_B, "else": {"required": ["c"]}}, True),
        ({"not": {"required": ["late"]}}, True),
        ({"anyOf": [SECRET_IS_Y | NEEDS_B, {"required": ["c"]}]}, True),
        ({"oneOf": [{"required": ["late"]}, {"required": ["a"]}]}, True),
        ({"allOf": [{"properties": {"late": False}}]}, True),
    ],
    ids=json.dumps,
)
def test_a_failure_counts_only_if_no_run_time_value_could_mend_it(constraint, is_certain):
    schema = {"allOf": [{"properties": {"a": {}, "b": {}, "c": {}, "late": {"type": "string"}}}]}
    schema = constraint | {"allOf": schema["allOf"] + constraint.get("allOf", [])}
    profile = {"params": {"a": 1}, "computed": {"late": {"function": "f"}}}
    errors = errors_of(project_of({"schemas/a.schema.json": schema, "profiles/a/p.yaml": profile}))
    assert [error.code in ("invalid-value", "missing-param") for error in errors] == [True] * is_certain


def test_a_later_source_replaces_an_earlier_one_of_any_kind(repo):
    repo.write(
        {
            "schemas/a.schema.json": {"properties": {"n": {"type": "integer"}}},
            "profiles/a/value.yaml": "params: {n: 1}",
            "profiles/a/computed.yaml": """
                extends: value
                computed: {n: 1 + 1}
                overlays: {o: {when: context.on, params: {n: 9}}}
            """,
            "profiles/a/again.yaml": "extends: computed\nparams: {n: 3}",
            "profiles/a/none.yaml": "extends: computed\nunset: n",
        }
    )
    profiles = repo.load("a")
    assert [profiles.resolve(slug).data for slug in ("computed", "again", "none")] == [{"n": 2}, {"n": 3}, {}]
    on = [profiles.resolve(slug, context={"on": True}).data for slug in ("computed", "again", "none")]
    assert on == [{"n": 9}, {"n": 3}, {}]


def test_only_values_are_inherited(repo):
    parent = "name: Parent\ntags: [x]\npriority: 5\ndefault: true\nexpires: 2999-01-01\nactive: false"
    repo.write(
        {
            "schemas/a.schema.json": {},
            "profiles/a/parent.yaml": parent,
            "profiles/a/p.yaml": "extends: Parent",
        }
    )
    profiles = repo.load("a")
    child = profiles.resolve("p", now="3000-01-01").profile
    assert (child.name, child.tags, child.priority, profiles.resolve().reason) == ("p", [], 0, "none")


def test_a_shared_file_gives_each_agent_only_what_it_declares(repo):
    repo.write(
        {
            "schemas/a.schema.json": {"properties": {"x": {}}, "additionalProperties": True},
            "schemas/b.schema.json": {"properties": {"y": {}}},
            "profiles/_shared/s.yaml": "params: {x: 1, y: 2}\nrules: {y: {const: 2}}",
            "profiles/a/p.yaml": "extends: _shared/s",
            "profiles/b/p.yaml": "extends: _shared/s",
        }
    )
    assert [repo.load(agent).resolve("p").data for agent in "ab"] == [{"x": 1}, {"y": 2}]


def test_a_rule_holds_whatever_the_order_of_parents(repo):
    repo.write(
        {
            "schemas/a.schema.json": {"properties": {"n": {"type": "integer"}}},
            "profiles/_shared/limit.yaml": "rules: {n: {maximum: 5}}",
            "profiles/a/dodge.yaml": "abstract: true\ncomputed: {n: 100}",
            "profiles/a/before.yaml": "extends: [dodge, _shared/limit]",
            "profiles/a/after.yaml": "extends: [_shared/limit, dodge]",
        }
    )
    [found] = repo.diagnostics()
    assert (found["code"], found["profiles"]) == ("rule-violation", ["after", "before"])


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "_shared/base.json"},
        {"allOf": [{"$ref": "https://example.com/base"}]},
        {"$id": "https://example.com/a", "allOf": [{"$ref": "base#anchor"}]},
        {"$schema": "http://json-schema.org/draft-07/schema#", "allOf": [{"$ref": "_shared/base.json"}]},
        {
            "$schema": "https://json-schema.org/draft-07/schema",
            "properties": {"n": {"$ref": "_shared/a b.yaml#/a~1b"}},
        },
        {
            "$schema": "http://json-schema.org/draft-04/schema#",
            "properties": {"n": {"default": 1, "maximum": 2, "exclusiveMaximum": True}},
        },
    ],
    ids=json.dumps,
)
def test_parameters_are_found_through_references(repo, schema):
    base = {
        "$id": "https://example.com/base",
        "$anchor": "anchor",
        "properties": {"n": {"$ref": "a b.yaml#/a~1b"}},
    }
    shared = {"schemas/_shared/base.json": base, "schemas/_shared/a b.yaml": "a/b: {maximum: 1, default: 1}"}
    repo.write(shared | {"schemas/a.schema.json": schema, "profiles/a/p.yaml": ""})
    assert repo.load("a").resolve("p").data == {"n": 1}
    [found] = repo.write({"profiles/a/p.yaml": "params: {n: 2}"}).diagnostics()
    assert found["message"] in ("n must be at most 1, not 2", "n must be less than 2, not 2")


tricky_text = st.text(st.sampled_from('1.0,]}"\\e+-'), max_size=8)
tricky = tricky_text | st.sampled_from([1.0, -0.0, 0.0, -10.0, 1e16, 1e22, 1.05, 2e-7])


def whole_as_integer(text):
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


@given(st.dictionaries(tricky_text, tricky | st.lists(tricky, max_size=3), max_size=4))
def test_the_digest_that_is_written_is_the_one_that_the_format_defines(values):
    text = json.dumps({"params": {"a": values}})
    agent = project_of({"schemas/a.schema.json": SCHEMA, "profiles/a/p.yaml": text}).valid_agent("a")
    bundle = json.loads(bundle_bytes(agent, None), parse_float=whole_as_integer)
    digest = bundle.pop("digest")
    canonical = json.dumps(bundle, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    assert digest == f"sha256:{sha256(canonical.encode()).hexdigest()}"
