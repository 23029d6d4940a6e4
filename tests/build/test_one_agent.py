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
