"""Every page runs from top to bottom, in its own built and committed copy of the example.

```console            each `$ command` is run by bash, and must print the lines below it; `...` is any text
```python             the blocks of a page run in one process
```LANG file=PATH     is written to that path
```sh, ```python no-run     are left alone: they cannot run offline
"""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from helpers.repository import PROJECT
from helpers.s3 import s3_server
from helpers.typescript import built_examples

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)(`{3,})(.*)\n((?:.*\n)*?)\1\2$", re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
STATE_MARK = "\0state\0"
SAVE_STATE = "import json, os; print('\\0state\\0' + json.dumps([os.getcwd(), dict(os.environ)]))"
PYTHON_SESSION = """
import contextlib, json, os, sys
names = {"__name__": "__main__"}
for line in sys.stdin:
    code, folder, environment = json.loads(line)
    os.chdir(folder)
    os.environ.update(environment)
    with contextlib.redirect_stdout(sys.stderr):
        exec(code, names)
    print("done", flush=True)
"""


class Session:
    def __init__(self, folder, python):
        self.folder, self.environment, self.python = str(folder), dict(os.environ), python

    def console(self, command, expected):
        script = f'{command}\nstatus=$?\n"$0" -c "$1"\nexit $status'
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", script, sys.executable, SAVE_STATE],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        output, _, state = done.stdout.partition(STATE_MARK)
        self.folder, self.environment = json.loads(state)
        assert done.returncode == 0 or expected.strip(". \n"), f"$ {command}\n{output}"
        pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.$\n?|\.\.\.", expected.strip("\n"))))
        assert re.fullmatch(pattern + r"\n*", output.lstrip("\n"), re.DOTALL), f"$ {command}\n{output}"

    def code(self, text):
        print(json.dumps([text, self.folder, self.environment]), file=self.python.stdin, flush=True)
        assert self.python.stdout.readline() == "done\n", text

    def file(self, path, text):
        path = os.path.join(self.folder, path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)


def runnable_blocks(page):
    for indent, _, info, body in BLOCK.findall(page.read_text(encoding="utf-8")):
        if info in ("console", "python") or "file=" in info:
            yield info, re.sub(f"(?m)^{indent}", "", body)


def name_of(page):
    return page.relative_to(PROJECT).as_posix()


@pytest.fixture
def store(page, private_home, monkeypatch):
    """A page that uses a bucket gets an S3 server of its own, which it may stop."""
    if not any("s3://" in body for _, body in runnable_blocks(page)):
        yield
        return
    with s3_server() as server:
        for name, value in (server.variables | {"STORE_PID": str(server.pid)}).items():
            monkeypatch.setenv(name, value)
        yield


def copy_examples(page, folder):
    """Those in TypeScript are large, so a page that runs them gets a link."""
    shutil.copytree(PROJECT / "examples", folder, ignore=shutil.ignore_patterns("typescript"))
    if any("examples/typescript" in body for _, body in runnable_blocks(page)):
        (folder / "typescript").symlink_to(built_examples())


@pytest.mark.parametrize("page", [page for page in PAGES if any(runnable_blocks(page))], ids=name_of)
def test_the_examples_run(page, example, store):
    copy_examples(page, example.root / "examples")
    shutil.copy(PROJECT / ".gitignore", example.root)
    example.commit("Add the example")
    example.ok("build")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PYTHON_SESSION], **pipes) as python:
        session = Session(example.root, python)
        for info, body in runnable_blocks(page):
            if "file=" in info:
                session.file(info.partition("file=")[2], body)
            elif info == "python":
                session.code(body)
            else:
                for command, expected in COMMAND.findall(body):
                    session.console(command, expected)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [name_of(page) for page in PAGES[1:] if f"({name_of(page)})" not in readme] == []


def test_the_command_reference_is_the_commands_own_help():
    script = PROJECT / "scripts" / "command_reference.py"
    page = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True).stdout
    assert page == (PROJECT / "docs" / "commands.md").read_text(encoding="utf-8"), "run `make docs`"
    assert page.count("Usage:") == len(re.findall("Examples?:", page))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_no_page_installs_this_project_by_name(page):
    """It is in no package index, so a bare name gets nothing, or a stranger's package."""
    by_name = r"(?:install|add) +(?:-\S+ +)*['\"]?profile[-_](?:compiler|loader)(?!\S* @ )"
    assert re.findall(by_name, page.read_text(encoding="utf-8")) == []
