"""The action's and the workflows' own shell steps, run as GitHub's runner would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest
import yaml

from helpers.repository import PROJECT, Repo
from helpers.small_agent import project_copy
from profile_loader import load

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
GUIDE = (PROJECT / "docs/pull-request.md").read_text()
DOCUMENTED = re.findall(r"```yaml.*\n(name:(?:.*\n)*?)```", GUIDE)
EUROPE = "profiles/marketing/europe.yaml"


class Job:
    def __init__(self, workspace, temp, context):
        temp.mkdir(exist_ok=True)
        self.workspace, self.temp = workspace, temp
        self.context = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
        self.context |= {"steps.python.outputs.python-path": sys.executable, **context}
        self.log = ""

    def fill(self, text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: self.fill(self.context.get(match[1], "")), text)

    def holds(self, condition):
        terms = (term.partition(" == ") for term in condition[4:-3].split(" && ") if term != "!cancelled()")
        return all(
            self.context.get(name) == wanted.strip("'") if wanted else self.context.get(name)
            for name, _, wanted in terms
        )

    def step(self, step, environment):
        files = {f"GITHUB_{name}": self.temp / name for name in ("OUTPUT", "PATH", "STEP_SUMMARY")}
        files["GITHUB_OUTPUT"].write_text("")
        given = {"RUNNER_TEMP": self.temp, "GITHUB_WORKSPACE": self.workspace, "GITHUB_ACTION_PATH": PROJECT}
        own = {name: self.fill(value) for name, value in step.get("env", {}).items()}
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            env=given | files | environment | own,
            cwd=self.workspace,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.log += done.stdout
        for name, _, value in (
            line.partition("=") for line in files["GITHUB_OUTPUT"].read_text().splitlines()
        ):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
        return "failure" if done.returncode else "success"

    def run(self, **environment):
        """The steps after the installation, with the compiler under test. Gives each one's outcome."""
        outcomes = {}
        for name, step in list(STEPS.items())[2:]:
            may_run = "!cancelled()" in step.get("if", "") or "failure" not in outcomes.values()
            if may_run and ("if" not in step or self.holds(step["if"])):
                outcomes[name] = self.context[f"steps.{name}.outcome"] = self.step(
                    step, os.environ | environment
                )
        return outcomes

    @property
    def summary(self):
        return (self.temp / "STEP_SUMMARY").read_text()


@pytest.fixture
def pull_request(tmp_path):
    """Checks out the merge of an edit into a main that has moved on since, and gives the job for it."""

    def open_one(old, new, folder=".", depth=(), **inputs):
        origin = Repo(tmp_path / "origin")
        origin.commit()
        repo = Repo(origin.root / folder).copy_example()
        origin.commit()
        origin.git("switch", "--quiet", "--create", "edit")
        repo.write({EUROPE: repo.read(EUROPE).replace(old, new)})
        origin.commit()
        origin.git("switch", "--quiet", "main")
        repo.write({"profiles/reports/newer.yaml": "extends: standard"})
        origin.commit()
        origin.git("switch", "--quiet", "--create", "merge")
        origin.git("merge", "--quiet", "--no-edit", "edit")
        origin.git("clone", "--quiet", *depth, origin.root.as_uri(), tmp_path / "workspace")
        context = {"github.base_ref": "main", "github.event.pull_request.number": "7", "github.token": "t-1"}
        context |= {f"inputs.{name}": value for name, value in ({"directory": folder} | inputs).items()}
        return Job(tmp_path / "workspace", tmp_path / "temp", context)

    return open_one


@pytest.mark.parametrize("folder", [".", "agent config"])
def test_a_good_edit_passes_and_the_summary_shows_only_what_it_changes(pull_request, folder):
    job = pull_request("Europe/London", "Europe/Berlin", folder, junit="test results.xml")
    assert job.run() == {"validate": "success", "test": "success", "diff": "success"}, job.log
    assert "Europe/Berlin" in job.summary and "companies/acme/default" in job.summary
    assert "newer" not in job.summary
    assert (job.workspace / folder / "test results.xml").exists()
    [token] = re.findall(r"::stop-commands::(\w{32})\n", job.log)
    assert job.log.endswith(f"::{token}::\n")


def test_a_mistake_fails_at_its_line(pull_request):
    job = pull_request("region: EU", "region: Mars", "config")
    assert job.run() == {"validate": "failure"}
    assert f"::error file=config/{EUROPE},line=6," in job.log


def test_a_failing_case_fails_the_job_and_still_gets_its_diff(pull_request):
    job = pull_request("currency: EUR", "currency: USD")
    assert job.run() == {"validate": "success", "test": "failure", "diff": "success"}
    assert "title=test-failed" in job.log and "USD" in job.summary


def test_strict_fails_on_a_warning(pull_request):
    job = pull_request("priority: 10", "expires: 2001-01-01", strict="true")
    assert job.run() == {"validate": "failure"} and "::warning file=" in job.log


def test_a_shallow_checkout_is_told_what_to_change(pull_request):
    job = pull_request("London", "Berlin", depth=["--depth=1"])
    assert job.run()["diff"] == "failure" and "fetch-depth: 0" in job.log


def test_a_push_has_no_base_and_so_no_diff(pull_request):
    job = pull_request("London", "Berlin", comment="true")
    job.context["github.base_ref"] = ""
    assert job.run() == {"validate": "success", "test": "success", "diff": "success"}
    assert not (job.temp / "STEP_SUMMARY").exists()


def test_a_merge_queue_compares_with_the_commit_before_its_entry(pull_request):
    job = pull_request("London", "Berlin", comment="true")
    base = Repo(job.workspace).git("rev-parse", "origin/main").strip()
    job.context |= {"github.base_ref": "", "github.event.pull_request.number": ""}
    job.context["github.event.merge_group.base_sha"] = base
    assert job.run() == {"validate": "success", "test": "success", "diff": "success"}, job.log
    assert "Europe/Berlin" in job.summary and "newer" not in job.summary


def publishing_job(repo, temp, settings):
    """The job that `init` writes, given these variables and secrets."""
    repo.ok("init", "--template", "environments")
    repo.commit()
    step = yaml.safe_load(repo.read(".github/workflows/publish.yml"))["jobs"]["publish"]["steps"][-1]
    inputs = {f"inputs.{name}": value for name, value in step["with"].items()}
    return Job(repo.root, temp, {"github.event_name": "push", **settings, **inputs})


def test_a_merge_publishes_a_signed_release(repo, tmp_path, bucket, signing_key):
    private = signing_key.file.read_text()
    settings = {"vars.PROFILES_DESTINATION": bucket, "secrets.PROFILE_COMPILER_SIGNING_KEY": private}
    job = publishing_job(repo, tmp_path / "temp", settings)
    assert job.run(GIT_TEST_ASSUME_DIFFERENT_OWNER="1")["publish"] == "success", job.log
    assert load(f"{bucket}/prod", trust=signing_key.public).status.commit == repo.git("rev-parse", "HEAD")
    assert private.splitlines()[1] not in job.log


def test_nothing_is_published_before_a_merge_without_a_key_or_with_a_failing_case(repo, tmp_path):
    job = publishing_job(repo, tmp_path / "temp", {"vars.PROFILES_DESTINATION": str(tmp_path / "out")})
    for event in ("pull_request", "pull_request_target", "merge_group", "push"):
        job.context["github.event_name"] = event
        assert job.step(STEPS["publish"], dict(os.environ)) == ("failure" if event == "push" else "success")
    assert "PROFILE_COMPILER_SIGNING_KEY is empty" in job.log
    repo.write({"profiles/assistant/wrong.test.yaml": "[{name: wrong, given: {}, expect: {reason: none}}]"})
    assert job.run() == {"validate": "success", "test": "failure", "diff": "success"}
    assert not (tmp_path / "out").exists()


@pytest.fixture
def github():
    """The comments of pull request 7, on a local server."""
    state = SimpleNamespace(comments=[], can_write=True)

    class Api(BaseHTTPRequestHandler):
        def answer(self, status, value):
            self.send_response(status if self.headers["Authorization"] == "Bearer t-1" else 401)
            self.end_headers()
            self.wfile.write(json.dumps(value).encode())

        def do_GET(self):
            page = int(re.fullmatch(r"/repos/o/r/issues/7/comments\?per_page=100&page=(\d+)", self.path)[1])
            self.answer(200, state.comments[100 * (page - 1) : 100 * page])

        def do_POST(self):
            sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if state.can_write and self.command == "PATCH":
                state.comments[int(self.path.removeprefix("/repos/o/r/issues/comments/"))] |= sent
            elif state.can_write and self.path == "/repos/o/r/issues/7/comments":
                state.comments.append(sent | {"id": len(state.comments), "user": {"type": "Bot"}})
            self.answer(200 if state.can_write else 403, {})

        do_PATCH = do_POST

    with HTTPServer(("127.0.0.1", 0), Api) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        state.environment = {"GITHUB_API_URL": url, "GITHUB_REPOSITORY": "o/r", "no_proxy": "127.0.0.1"}
        yield state
        server.shutdown()


def test_one_comment_is_kept_up_to_date_and_a_fork_only_warns(pull_request, github):
    job = pull_request("London", "Berlin", comment="true")
    github.comments += [{"id": n, "body": "Another tool's", "user": {"type": "Bot"}} for n in range(100)]
    assert job.run(**github.environment)["comment"] == "success"
    ours = github.comments[100]
    assert ours["body"].endswith(job.summary)
    github.comments[0] |= {"body": ours["body"], "user": {"type": "User"}}
    ours["body"] = ours["body"].replace("Berlin", "Stale")
    assert job.step(STEPS["comment"], os.environ | github.environment) == "success"
    assert len(github.comments) == 101 and "Berlin" in ours["body"]
    github.can_write = False
    assert job.step(STEPS["comment"], os.environ | github.environment) == "success"
    assert "::warning::No comment was posted: GitHub answered 403" in job.log


@pytest.fixture
def moved_python(tmp_path):
    """A Python as setup-python leaves it in a container: it starts only with its lib/ on the library path."""
    prefix, standard_library = tmp_path / "tool-cache", Path(sysconfig.get_path("stdlib"))
    python = prefix / "bin/python"
    for folder in ("bin", "lib"):
        (prefix / folder).mkdir(parents=True)
    (prefix / "lib" / standard_library.name).symlink_to(standard_library)
    # `exec -a` makes Python take this script for itself, so a virtual environment links to it too.
    python.write_text(
        f'#!{shutil.which("bash")}\n[[ ":$LD_LIBRARY_PATH:" == *":{prefix}/lib:"* ]] || exit 127\n'
        f'exec -a "$0" "{Path(sys.executable).resolve()}" "$@"\n'
    )
    python.chmod(0o755)
    assert subprocess.run([python, "-V"], capture_output=True).returncode == 127
    return str(python)


def test_the_installation_works_in_a_container(
    example, tmp_path, installer_environment, moved_python, github, signing_key
):
    example.write({"venv.py": "raise SystemExit('the pull request ran its own code')"}).commit()
    context = {"steps.python.outputs.python-path": moved_python, "inputs.base": "HEAD"}
    context |= {"inputs.comment": "true", "github.event.pull_request.number": "7", "github.token": "t-1"}
    context |= {
        "inputs.publish": "out",
        "inputs.env": "prod",
        "inputs.signing-key": signing_key.file.read_text(),
    }
    job = Job(example.root, tmp_path / "temp", context)
    action = {"GITHUB_ACTION_PATH": project_copy(tmp_path / "action").root}
    outside = {name: value for name, value in installer_environment.items() if not name.startswith("GITHUB_")}
    assert job.step(STEPS["install"], outside | action | {"RUNNER_TEMP": job.temp}) == "success", job.log
    path = (job.temp / "PATH").read_text().strip()
    assert os.listdir(path) == ["profile-compiler"]
    # A container's user does not own the checkout.
    container = {"PATH": f"{path}:{os.environ['PATH']}", "GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    outcomes = job.run(**container, **github.environment)
    assert outcomes == dict.fromkeys(["validate", "test", "diff", "comment", "publish"], "success"), job.log
    assert "Passed" in job.log and len(github.comments) == 1


def test_the_publishing_steps_verify_with_the_key_and_build(repo, tmp_path):
    workflow = yaml.safe_load((PROJECT / ".github/workflows/publish.yml").read_text())
    *_, verify, build, upload = workflow["jobs"]["publish"]["steps"]
    job = Job(repo.copy_example().root, tmp_path / "temp", {"github.workspace": str(repo.root)})
    assert job.step(verify, dict(os.environ)) == "failure"
    (repo.root / "examples").mkdir()
    shutil.copy(PROJECT / "examples/THROWAWAY-age-key.txt", repo.root / "examples")
    assert [job.step(step, dict(os.environ)) for step in (verify, build)] == ["success"] * 2, job.log
    assert (repo.root / upload["with"]["path"] / "marketing.json.gz").exists()


def test_actionlint_accepts_the_workflows_and_the_actions_steps(tmp_path):
    copy = project_copy(tmp_path / "copy")
    copy.commit()
    # actionlint does not look inside an action, so its steps are also given to it as a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    copy.write({".github/workflows/a.yml": {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}})
    for number, block in enumerate(DOCUMENTED):
        copy.write({f".github/workflows/docs-{number}.yml": block})
    done = subprocess.run(["actionlint"], cwd=copy.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.fixture
def workflows(repo):
    """This project's, the documented ones, and the one that `init` writes."""
    repo.ok("init")
    files = (path for root in (PROJECT, repo.root) for path in (root / ".github/workflows").iterdir())
    return [*DOCUMENTED, *(path.read_text() for path in files)]


def test_each_check_of_a_pull_request_reports_in_a_merge_queue_too(workflows):
    checks = [text for text in workflows if "pull_request" in text]
    # YAML 1.1 reads the key `on` as true.
    assert ["merge_group" in yaml.safe_load(text)[True] for text in checks] == [True] * 4


def test_the_job_that_the_guide_requires_is_in_each_workflow(workflows):
    required = re.search(r"review and the `(\w+)` job", GUIDE)[1]
    found = [list(flow["jobs"]) for flow in map(yaml.safe_load, workflows) if flow["name"] == "Profiles"]
    assert found == [[required]] * 3


def test_each_of_githubs_actions_has_one_version_and_it_runs_on_node_24(workflows):
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "upload-artifact": 6}
    used = set(re.findall(r"actions/([\w-]+)@v(\d+)", "".join(workflows) + str(ACTION)))
    assert sorted(name for name, _ in used) == sorted(first_on_node_24)
    assert all(int(version) >= first_on_node_24[name] for name, version in used)


def test_the_action_has_githubs_shape_and_puts_no_input_into_a_script():
    subprocess.run(
        ["check-jsonschema", "--builtin-schema", "github-actions", PROJECT / "action.yml"], check=True
    )
    assert not any("${{" in step.get("run", "") for step in STEPS.values())


def test_one_codeowners_line_covers_all_of_a_company_and_no_more(example):
    rules = (PROJECT / ".github/CODEOWNERS.example").read_text()
    example.commit()
    # CODEOWNERS patterns are those of .gitignore.
    pattern = re.search(r"(\S+) +@OWNER/acme", rules)[1]
    owned = example.git("ls-files", "--cached", "--ignored", f"--exclude={pattern}").split()
    assert owned and owned == [path for path in example.git("ls-files").split() if "/acme/" in path]
