"""Each file in scenarios/ holds inputs, commands, and their exact output.

    -- PATH --             a file; `-- sops PATH --` is encrypted from JSON, `-- link PATH --` is a link,
                           and `-- latin-1 PATH --` is saved in that encoding
    -- $ ARGUMENTS --      a command, followed by what it prints and its exit status

UPDATE_SCENARIOS=1 rewrites the output. Read the diff before you commit it.
"""

import json
import os
import re
import shlex

import pytest

from helpers.repository import PROJECT

SCENARIOS = sorted((PROJECT / "tests" / "scenarios").glob("*.txt"))
HEADER = re.compile(r"^-- (.+) --\n", re.MULTILINE)


def play(repo, header, body):
    kind, _, path = header.partition(" ")
    if kind == "$":
        result = repo.run(*shlex.split(path))
        return f"{result.output}[exit {result.exit_code}]\n"
    if kind == "sops":
        if not (repo.root / ".sops.yaml").exists():
            repo.write({".sops.yaml": (PROJECT / ".sops.yaml").read_bytes()})
        repo.encrypt(path, json.loads(body))
    elif kind == "link":
        (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
        (repo.root / path).symlink_to(body.strip())
    elif kind == "latin-1":
        repo.write({path: body.encode("latin-1")})
    else:
        repo.write({header: body.encode()})
    return body


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: path.stem)
def test_scenario(scenario, repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    expected = scenario.read_text(encoding="utf-8")
    intro, *parts = HEADER.split(expected)
    sections = list(zip(parts[::2], parts[1::2], strict=True))
    assert any(header.startswith("$ ") for header, _ in sections)
    actual = intro + "".join(f"-- {header} --\n{play(repo, header, body)}" for header, body in sections)
    if os.environ.get("UPDATE_SCENARIOS"):
        scenario.write_text(actual, encoding="utf-8")
    else:
        assert actual == expected


def test_every_code_is_documented_and_has_a_scenario():
    source = "".join(path.read_text(encoding="utf-8") for path in (PROJECT / "src").rglob("*.py"))
    raised = set(re.findall(r'\.(?:error|warning|refusal|refuse|fault)\(\s*"([a-z-]+)\.', source))
    page = (PROJECT / "docs" / "diagnostics.md").read_text(encoding="utf-8")
    documented = set(re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE))
    outputs = "".join(path.read_text(encoding="utf-8") for path in SCENARIOS)
    assert raised <= documented
    assert documented == set(re.findall(r"^(?:error|warning)\[([a-z-]+)\]", outputs, re.MULTILINE))
