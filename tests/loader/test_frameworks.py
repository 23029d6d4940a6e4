import os
import subprocess
import sys

import pytest

from helpers.repository import PROJECT


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        ("with_pydantic_ai.py", "reasoning, answer, needsHuman\nModels: large, then small\n"),
        ("with_langgraph.py", "orders.acme.example.com/mcp\nAnswer: It ships today.\n"),
    ],
)
def test_the_example_runs_offline_and_its_assertions_hold(example, script, ending):
    example.ok("build")
    # A developer's tracing settings would send the run away, and -O would drop the assertions.
    dropped = ("LANGSMITH_", "LANGCHAIN_", "PYTHONOPTIMIZE")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    command = [sys.executable, PROJECT / "examples" / "frameworks" / script]
    done = subprocess.run(command, cwd=example.root, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith(ending)
