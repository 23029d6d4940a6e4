"""A command for one agent is not stopped by what only another depends on."""

import pytest

SOURCES = {
    "schemas/a.schema.json": {"properties": {"size": {"$ref": "_shared/size.json"}}},
    "schemas/b.schema.json": {"properties": {"tone": {"$ref": "_shared/tone.json"}}},
    "schemas/_shared/size.json": {"type": "integer"},
    "schemas/_shared/tone.json": {"type": "string"},
    "profiles/_shared/both.yaml": {"params": {"size": 1, "tone": "warm"}},
    "profiles/a/p.yaml": {"extends": "_shared/both", "default": True},
    "profiles/b/p.yaml": {"extends": "_shared/both"},
}
COMMANDS = [["build", "--agent", "a"], ["resolve", "a"]]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "fault",
    [
        {"schemas/b.schema.json": "{"},
        {"schemas/b.schema.json": None},
        {"schemas/_shared/tone.json": {"type": "text"}},
        {"profiles/b/two.dots.yaml": ""},
    ],
)
def test_another_agents_fault_does_not_stop_it(repo, command, fault):
    repo.write(SOURCES).write(fault).ok(*command)
    assert repo.run("build").exit_code == 1


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "path", ["schemas/_shared/size.json", "schemas/a.schema.yaml", "profiles/_shared/both.yaml"]
)
def test_a_fault_in_what_it_depends_on_does(repo, command, path):
    result = repo.write(SOURCES | {path: "{"}).run(*command)
    assert (result.exit_code, f"--> {path}:" in result.stderr) == (1, True)


def policy(**keys):
    return {"profile-compiler.yaml": {"policies": {"p": {"rules": {"tone": {}}} | keys}}}


def sections(**agents):
    both = SOURCES["profiles/_shared/both.yaml"] | {"agents": {"a": {"params": {"size": 2}}} | agents}
    return {"profiles/_shared/both.yaml": both, "prompts/broken.json": "{"}


@pytest.mark.parametrize(
    "fault",
    [
        policy(agents=["b"], rules={"tnoe": {}}),
        policy(agents=["b"], rules={"tone": {"type": "text"}}),
        policy(agents=["b"], **{"for": {"segment": "none"}}),
        sections(b={"files": {"tone": "missing.md"}}),
        sections(b={"overlays": {"o": {"files": {"tone": "/prompts/broken.json"}}}}),
        sections(b={"params": {"tone": 1}}),
    ],
)
def test_nor_does_a_policy_or_a_section_for_another(repo, fault):
    repo.write(SOURCES | sections()).ok("build", "--agent", "a")
    repo.write(fault).ok("build", "--agent", "a", "--check")
    assert repo.json("resolve", "a")["data"] == {"size": 2}
    assert repo.run("build", "--agent", "b").exit_code == 1


@pytest.mark.parametrize(
    "fault",
    [
        policy(rules={"tnoe": {}}),
        policy(agents=["a", "b"], rules={"tnoe": {}}),
        policy(agents=["b", "aa"]),
        policy(agents={"b": 1}),
        sections(
            a={"files": {"size": "/prompts/broken.json"}}, b={"files": {"tone": "/prompts/broken.json"}}
        ),
        sections(aa={"params": {"size": 3}}),
        sections(b={"params": []}),
    ],
)
def test_one_that_may_be_for_it_does(repo, fault):
    assert repo.write(SOURCES | fault).run("build", "--agent", "a").exit_code == 1
