import os
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from profile_compiler.cli.main import main


def offered(line):
    """What bash is told when Tab is pressed at the end of the line."""
    words = ["profile-compiler", *shlex.split(line)]
    env = {
        "_PROFILE_COMPILER_COMPLETE": "bash_complete",
        "COMP_WORDS": shlex.join(words),
        "COMP_CWORD": str(len(words) - (not line.endswith(" "))),
    }
    result = CliRunner().invoke(main, env=env, prog_name="profile-compiler", catch_exceptions=False)
    assert result.stderr == ""
    return [entry.removeprefix("plain,") for entry in result.stdout.split()]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("new ", ["marketing", "reports", "sales", "summarizer", "support"]),
        ("resolve m", ["marketing"]),
        ("resolve marketing e", ["europe"]),
        ("explain Marketing companies/", ["companies/acme/default", "companies/globex/default"]),
        ("explain nobody ", []),
        ("explain ../profiles/marketing ", []),
        ("resolve marketing --env ", ["dev", "prod"]),
        ("build --agent sa", ["sales"]),
        ("build --env p", ["prod"]),
        ("new sales x --company ", ["acme", "globex"]),
        ("new marketing x --extends b", ["base"]),
        ("new marketing x --extends _shared/e", ["_shared/eu-compliance"]),
        ("init --template m", ["multi-tenant"]),
    ],
)
def test_names_are_offered(example, line, names):
    assert offered(f"-C {example.root} {line}") == names


def test_the_repository_is_found_from_inside_it(example, monkeypatch):
    monkeypatch.chdir(example.root / "profiles" / "sales")
    assert offered("new r") == ["reports"]


@pytest.mark.parametrize(
    "settings", [b"[", b"- a", b"environments: {", b"\xff\xfe\xfd", b"environments: [[a]]"]
)
def test_broken_settings_offer_nothing(example, settings):
    example.write({"profile-compiler.yaml": settings})
    assert offered(f"-C {example.root} resolve marketing --env ") == []


def test_no_repository_offers_nothing(repo):
    assert offered(f"-C {repo.root} new ") == offered(f"-C {repo.root}/missing new ") == []


def test_a_name_that_the_shell_would_interpret_is_not_offered(example):
    example.write({"profiles/m$(x)/a.yaml": "", "profiles/m n/a.yaml": ""})
    assert offered(f"-C {example.root} new m") == ["marketing"]


def test_bash_itself_completes(example):
    script = """
        eval "$(_PROFILE_COMPILER_COMPLETE=bash_source profile-compiler)"
        COMP_WORDS=(profile-compiler new ma) COMP_CWORD=2
        _profile_compiler_completion profile-compiler
        echo "${COMPREPLY[@]}"
    """
    done = subprocess.run(["bash", "-c", script], cwd=example.root, capture_output=True, text=True)
    assert done.stdout == "marketing\n"


def test_completing_does_not_import_the_compiler(example):
    env = {"_PROFILE_COMPILER_COMPLETE": "bash_complete", "COMP_WORDS": "x new m", "COMP_CWORD": "2"}
    code = "from profile_compiler.cli.main import main; main(prog_name='profile-compiler')"
    command = [sys.executable, "-X", "importtime", "-c", code]
    done = subprocess.run(command, cwd=example.root, env=os.environ | env, capture_output=True, text=True)
    assert done.stdout.split() == ["plain,marketing"]
    assert "click" in done.stderr and "pydantic" not in done.stderr and "jsonschema" not in done.stderr
