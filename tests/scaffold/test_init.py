import shlex
import subprocess
import sys
import zipfile

import pytest

from helpers.repository import PROJECT, Repo, new_age_key
from profile_compiler.cli.init_command import TEMPLATES

WORKFLOW = ".github/workflows/profiles.yml"


def contents(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_is_valid_and_the_printed_commands_work(repo, template):
    started = repo.json("init", "--template", template)
    assert sorted(contents(repo.root)) == started["written"]
    assert {".gitignore", WORKFLOW, ".vscode/settings.json"} < set(started["written"])
    repo.ok("validate", "--strict")
    repo.ok("editor", "--check")
    assert repo.json("test")["passed"] >= 3
    repo.commit()
    repo.ok("build")
    assert repo.git("status", "--porcelain") == ""
    move, *commands = map(shlex.split, started["commands"])
    assert move == ["cd", str(repo.root)]
    for command in commands:
        repo.ok(*command[1:])


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_templates_secret_can_be_set(repo, age_key, template):
    repo.ok("init", "--template", template, "--age-recipient", age_key.public)
    agent, slug, env = {
        "regional": ("marketing", "europe", None),
        "departments": ("reports", "finance", None),
        "multi-tenant": ("support", "companies/acme/default", "prod"),
        "environments": ("assistant", "standard", "prod"),
    }[template]
    folder = "_shared" if template == "multi-tenant" else agent
    repo.ok("secrets", "set", repo.root / f"profiles/{folder}/{slug}.sops.yaml", "apiKey", input="k-4711")
    assert repo.load(agent, env).resolve(slug, company="acme").secret("apiKey") == "k-4711"
    assert not any(b"AGE-SECRET" in text or b"k-4711" in text for text in contents(repo.root).values())


def test_the_folder_need_not_exist(repo):
    repo.root = repo.root / "a" / "b"
    assert "replace OWNER" in repo.ok("init")
    repo.ok("build")


def test_the_workflows_pass_actionlint(repo):
    repo.ok("init")
    repo.commit()
    done = subprocess.run(["actionlint"], cwd=repo.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_in_a_subfolder_of_git_the_workflow_names_the_folder(repo):
    repo.commit()
    inner = Repo(repo.root / "config" / "agents")
    assert f"Move that file to {repo.root}/.github/workflows/" in inner.ok("init")
    assert inner.read(WORKFLOW).endswith("@main\n        with:\n          directory: config/agents\n")
    assert "\n          directory: config/agents\n" in inner.read(".github/workflows/publish.yml")


def test_existing_files_are_kept_and_the_steps_say_what_to_add(repo):
    own = {".gitignore": b"*.pyc\n", ".vscode/settings.json": b"{}", WORKFLOW: b"# mine\n", "README.md": b"x"}
    output = repo.write(own).ok("init")
    assert contents(repo.root).items() > own.items()
    assert "Add `/dist/`" in output and "Run `profile-compiler editor`" in output and "OWNER" not in output
    repo.ok("build")


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("profile-compiler.yml", "holds profiles or their settings already"),
        ("profiles/other/x.yaml", "holds profiles or their settings already"),
        ("prompts/marketing.md", "in the way of prompts/marketing.md"),
        ("schemas", "in the way of schemas/marketing.schema.yaml"),
        ("schemas/marketing.schema.json", "would not build"),
    ],
)
def test_nothing_is_written_when_a_source_is_in_the_way(repo, path, message):
    result = repo.write({path: "{}"}).run("init")
    assert result.exit_code == 1 and message in result.stderr
    assert list(contents(repo.root)) == [path]


def test_it_refuses_to_start_inside_a_repositorys_sources(example):
    result = Repo(example.root / "profiles" / "marketing").run("init")
    assert result.exit_code == 1 and "inside the profiles repository" in result.stderr


def test_nothing_is_written_through_a_link(repo, tmp_path):
    outside = Repo(tmp_path / "outside").root
    (repo.root / ".vscode").symlink_to(outside)
    (repo.root / ".gitignore").symlink_to(outside / "missing")
    repo.ok("init")
    assert contents(outside) == {} and (repo.root / ".gitignore").is_symlink()


def test_each_of_several_recipients_can_decrypt(repo, monkeypatch):
    a, b, c = keys = [new_age_key() for _ in range(3)]
    repo.ok("init", "--age-recipient", f"{a.public}, {b.public}\r\n", "--age-recipient", c.public)
    repo.encrypt("profiles/marketing/europe.sops.yaml", {"apiKey": "k"})
    for key in keys:
        monkeypatch.setenv("SOPS_AGE_KEY", key.private)
        assert repo.load("marketing").resolve("europe").secret("apiKey") == "k"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda key: key.private, "a private key"),
        (lambda key: f"# public key: {key.public}\n{key.private.lower()}", "a private key"),
        (lambda key: key.public[:-1], "checksum"),
        (lambda key: key.public[:-1] + ("q" if key.public[-1] != "q" else "p"), "checksum"),
        (lambda key: "keys.txt", "needs a public key"),
        (lambda key: "", "needs a public key"),
    ],
)
def test_a_bad_recipient_is_refused_and_not_repeated(repo, age_key, spoil, message):
    result = repo.run("init", "--age-recipient", spoil(age_key))
    assert result.exit_code == 1 and message in result.stderr
    assert age_key.private[20:].lower() not in result.output.lower()
    assert contents(repo.root) == {}


def test_an_existing_sops_config_is_not_replaced(repo, age_key):
    result = repo.allow(new_age_key().public).run("init", "--age-recipient", age_key.public)
    assert result.exit_code == 1 and ".sops.yaml exists already" in result.stderr


def test_every_template_file_ships_in_the_wheel(tmp_path):
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(command, cwd=PROJECT, check=True, capture_output=True)
    folder = "profile_compiler/scaffold/templates"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if name.startswith(folder)}
    assert shipped == {f"{folder}/{name}" for name in contents(PROJECT / "src" / folder)} != set()
