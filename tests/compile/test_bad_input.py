"""Input past the limits, damaged input, and a tenant's edits."""

import json
import random
import resource
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers.in_memory import errors_of, project_of
from helpers.repository import PROJECT
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.project.compilation import compile_all
from profile_compiler.project.preview import preview_loader
from profile_compiler.report.text_report import as_text
from profile_compiler.sources.tree import WorkingTree
from profile_loader import ProfileError

ANYTHING = {"additionalProperties": True}


def laughs(seed, levels):
    lines = [f"  l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, levels)]
    return "\n".join(["params:", f"  l0: &l0 {seed}", *lines])


def doubling(keyword, levels):
    steps = {f"d{n}": {keyword: [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"$ref": "#/$defs/d0", "$defs": steps | {f"d{levels}": {}}}


def one(profile, schema=ANYTHING):
    return {"schemas/a.schema.json": schema, "profiles/a/p.yaml": profile}


PAST_THE_LIMITS = {
    "alias bomb": lambda: one(laughs("x", 30)),
    "alias bomb of long text": lambda: one(laughs("x" * 1_000_000, 5)),
    "merge bomb": lambda: one(
        "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: *a{n}, k{n}: *a{n}}}\n" for n in range(60))
    ),
    "deep lists": lambda: one("params: {a: " + "[" * 1_000_000),
    "deep maps": lambda: one("params: " + "{a: " * 100_000 + "1" + "}" * 100_000),
    "deep through aliases": lambda: one(
        "l0: &l0 1\n" + "".join(f"l{n + 1}: &l{n + 1} [*l{n}]\n" for n in range(99))
    ),
    "deep schema": lambda: one("", b'{"not":' * 100_000 + b"{}" + b"}" * 100_000),
    "huge file": lambda: one(b"#" * 11_000_000),
    "many nodes": lambda: one("params: {a: [" + "1," * 3_000_000 + "]}"),
    "backtracking pattern": lambda: one(
        "params: {a: " + "a" * 60 + "!}", {"properties": {"a": {"pattern": r"^(a*)*\1$"}}}
    ),
    "doubling schema": lambda: one("", doubling("allOf", 30)),
    "doubling rule": lambda: one({"params": {"a": 1}, "rules": {"a": doubling("anyOf", 30)}}),
    "long chain of references": lambda: one(
        "",
        {"$ref": "#/$defs/0", "$defs": {n: {"$ref": f"#/$defs/{n + 1}"} for n in range(2000)} | {2000: {}}},
    ),
    "long expression": lambda: one({"computed": {"a": "1" + " + 1" * 100_000}}),
    "deep expression": lambda: one({"computed": {"a": "(" * 400 + "1" + ")" * 400}}),
    "deep inheritance": lambda: (
        one("")
        | {
            f"profiles/a/{'p' if n < 0 else n}.yaml": f"extends: '{n + 1}'" * (n < 1500)
            for n in range(-1, 1501)
        }
    ),
}


def validate_within_limits(repo):
    """The caps are the system's, so a runaway fails at once however busy the machine is."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    command = [sys.executable, "-m", "profile_compiler", "validate", "--format", "json"]
    done = subprocess.run(command, cwd=repo.root, preexec_fn=cap, capture_output=True, text=True)
    assert (done.stderr, done.returncode in (0, 1)) == ("", True)
    return [found["code"] for found in json.loads(done.stdout)["diagnostics"]]


@pytest.mark.parametrize("case", PAST_THE_LIMITS)
def test_input_past_a_limit_is_refused(repo, case):
    assert validate_within_limits(repo.write(PAST_THE_LIMITS[case]())) == ["limit-exceeded"]


@pytest.mark.parametrize("schema", [{"$ref": "#"}, {"anyOf": [{"not": {"$ref": "a.schema.json"}}]}])
def test_a_reference_loop_is_refused(repo, schema):
    assert validate_within_limits(repo.write(one("", schema))) == ["invalid-schema"]


def test_stacked_diamonds_are_not_walked_path_by_path(repo):
    files = one("extends: [l0, r0]") | {"profiles/a/l63.yaml": "params: {deep: 1}", "profiles/a/r63.yaml": ""}
    files |= {
        f"profiles/a/{side}{n}.yaml": f"extends: [l{n + 1}, r{n + 1}]" for n in range(63) for side in "lr"
    }
    assert validate_within_limits(repo.write(files)) == []
    assert repo.load("a").resolve("p").data == {"deep": 1}


def test_values_at_the_depth_limit_reach_the_caller(repo):
    nested = json.loads('{"a":' * 62 + "1" + "}" * 62)
    assert repo.write(one({"params": {"a": nested}})).load("a").resolve("p").data == {"a": nested}


EXAMPLE = WorkingTree(PROJECT)
SPLINTERS = [
    *(
        b"",
        b"\n",
        b"  ",
        b"\t",
        b":",
        b": ",
        b"- ",
        b"[",
        b"]",
        b"{",
        b"}",
        b"'",
        b'"',
        b"&a ",
        b"*a",
        b"<<: ",
        b"#",
    ),
    *(
        b"\xff",
        b"\x00",
        b"null",
        b"[]",
        b"{}",
        b"true",
        b"-1",
        b"1e400",
        b'"\\ud800"',
        b"../",
        b"{{",
        b"{%",
        b"|",
        b"?",
    ),
]


def mutate(content, chance):
    lines = content.split(b"\n")
    at = chance.randrange(len(lines))
    key, colon, value = lines[at].partition(b": ")
    cut = chance.randrange(len(lines[at]) + 1)
    splinter, other = chance.choice(SPLINTERS), chance.choice(lines)
    lines[at] = chance.choice(
        [
            lines[at][:cut] + splinter + lines[at][cut + chance.randrange(4) :],
            key + colon + splinter + b"," * value.endswith(b","),
            key + colon + other.partition(b": ")[2],
            other.partition(b": ")[0] + colon + value,
            other,
            b"",
        ]
    )
    return b"\n".join(lines)


@pytest.mark.parametrize("seed", range(8))
def test_damaged_sources_give_diagnostics_or_a_working_bundle(seed):
    chance = random.Random(seed)
    names = sorted([*EXAMPLE.files, "prompts/marketing.md", "prompts/sales.txt"])
    failures = 0
    for name in chance.choices(names, k=40):
        project = project_of({name: mutate(EXAMPLE.read(name), chance)}, EXAMPLE)
        result = compile_all(project, bundle_envs=project.environments)
        assert all(found.line >= 1 and found.column >= 1 and found.message for found in result.diagnostics)
        assert "made-up" not in as_text(result.diagnostics)
        failures += result.fails()
        for agent in () if result.fails() else project.agent_names:
            results_for(project, agent, [{"company": "acme", "user": "u-123"}])
    assert 0 < failures < 40


def results_for(project, agent, callers):
    """All that some callers can get: each profile's data, and the secrets files that it would open."""
    found = []
    for env in project.environments:
        loader = preview_loader(project, agent, env)
        for caller in callers:
            for request in (None, "europe", "Europe Division", "north-america", "Globex", "Acme", "mine"):
                try:
                    run = loader.resolve(request, now="2030-12-10", **caller)
                except ProfileError as error:
                    found.append(repr(error))
                    continue
                record = {key: item for key, item in run.record.items() if key not in ("run", "bundle")}
                records = run._bundle.records.get(run._caller.company)
                found.append((run.data, record, run._entry.stored, records, loader.available(**caller)))
    return found


OTHERS = [
    {},
    {"company": "globex"},
    {"user": "u-123"},
    {"user": "u-123", "company": "globex"},
    {"company": "new"},
]
GLOBEX_ID = "2C1B7A40-5E3D-4F6A-9B21-7D8E0A4C5F13"
parents = ["europe", "north-america", "standard", "salesforce", "users/u-123", "companies/globex/default"]
parents += [
    "COMPANIES/globex/default",
    "companies/acme/../globex/default",
    "Globex",
    "_shared/companies/acme/mine",
]
tenant_profiles = st.fixed_dictionaries(
    {"extends": st.sampled_from(parents)},
    optional={
        "name": st.sampled_from(["Globex", "Europe Division", "mine"]),
        "id": st.sampled_from(["europe", "companies/globex/default", "mine"]),
        "company": st.sampled_from(["acme", "globex", GLOBEX_ID, "", None]),
        "user": st.just("u-123"),
        "default": st.booleans(),
        "priority": st.just(99),
        "overlays": st.just({"sms": None}),
        "experiments": st.just({"playful-tone": {"playful": {"share": 100}}}),
    },
)
tenant_paths = st.sampled_from(
    [
        *(
            f"profiles/{agent}/companies/acme/mine.yaml"
            for agent in ("marketing", "sales", "reports", "_shared")
        ),
        *(f"profiles/{agent}/companies/acme/default.yaml" for agent in ("marketing", "reports")),
        "profiles/marketing/companies/acme/companies/globex/default.yaml",
        "profiles/marketing/companies/acme/_agent.yaml",
    ]
)
tenant_sections = st.fixed_dictionaries(
    {},
    optional={
        "params": st.just({"timezone": "UTC"}),
        "default": st.just(False),
        "overlays": st.sampled_from([{"sms": None}, {"mine": {"params": {"timezone": "UTC"}}}]),
        "rules": st.just({"timezone": {"minLength": 1}}),
    },
)
tenant_defaults = st.fixed_dictionaries(
    {"default": st.just(True)},
    optional={
        "agents": st.dictionaries(st.sampled_from(["marketing", "sales", "reports"]), tenant_sections),
        "name": st.sampled_from(["Globex", "Europe Division"]),
        "id": st.sampled_from(["companies/globex/default", "mine"]),
        "company": st.sampled_from(["acme", "globex"]),
    },
)
one_file_edits = st.fixed_dictionaries(
    {"profiles/_shared/companies/acme/mine.yaml": tenant_defaults},
    optional={"profiles/reports/companies/acme/default.yaml": st.none()},
)
tenant_edits = (
    one_file_edits
    | st.dictionaries(tenant_paths, tenant_profiles, min_size=1, max_size=2)
    | st.dictionaries(
        st.sampled_from([name for name in sorted(EXAMPLE.files) if "/companies/acme/" in name]),
        st.none()
        | st.sampled_from([EXAMPLE.read(name) for name in sorted(EXAMPLE.files) if "/globex/" not in name]),
        min_size=1,
        max_size=2,
    )
)


def test_a_tenants_edit_fails_or_leaves_everyone_else_alone():
    untouched = project_of({}, EXAMPLE)
    expected = {agent: results_for(untouched, agent, OTHERS) for agent in untouched.agent_names}
    accepted = []

    @settings(max_examples=150)
    @given(tenant_edits)
    def check(edits):
        project = project_of(edits, EXAMPLE)
        if errors_of(project):
            return
        accepted.append(edits)
        for agent in untouched.agent_names:
            assert results_for(project, agent, OTHERS) == expected[agent]
            runs = [
                result
                for result in results_for(project, agent, [{"company": "acme"}])
                if isinstance(result, tuple)
            ]
            assert not any(
                word in json.dumps(run[0])
                for run in runs
                for word in ("globex.", "Globex", "300000", "john@")
            )
            bundles = [json.loads(bundle_bytes(project.agent(agent), env)) for env in project.environments]
            files = {key: file for bundle in bundles for key, file in bundle["secret_files"].items()}
            opened = {files[key]["path"] for run in runs for key in run[2].get("secrets", {}).values()}
            # The example's global callers may use the firm's own profiles, but acme's profiles may not.
            owned = {
                files[key]["path"]
                for run in runs
                if "company" in run[2]
                for key in run[2].get("secrets", {}).values()
            }
            assert not any("/globex/" in path for path in opened)
            assert all("/acme/" in path or path.startswith("profiles/reports/standard") for path in owned)

    check()
    assert len(accepted) > 10
    assert any(
        "agents" in (edits.get("profiles/_shared/companies/acme/mine.yaml") or ()) for edits in accepted
    )


def test_another_tenants_ciphertext_does_not_open_for_a_tenant(example):
    folder = "profiles/_integrations/companies"
    example.write(
        {f"{folder}/acme/salesforce.prod.sops.yaml": example.read(f"{folder}/globex/salesforce.sops.yaml")}
    )
    sales = example.load("sales", "prod")
    assert sales.resolve(company="globex").secret("sfApiKey") == "made-up-globex-salesforce-key"
    with pytest.raises(ProfileError, match="_company"):
        sales.resolve(company="acme").secret("sfApiKey")
