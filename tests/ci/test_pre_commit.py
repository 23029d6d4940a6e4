import shutil
import subprocess
import sys
from pathlib import Path

from helpers.repository import PROJECT
from helpers.small_agent import project_copy

SECRETS = "profiles/marketing/europe.sops.yaml"


def test_the_published_hooks_stop_a_bad_commit(repo, tmp_path, installer_environment):
    hooks = project_copy(tmp_path / "hooks")
    listed = [{"id": "profile-compiler-validate"}, {"id": "profile-compiler-test"}]
    config = {"repos": [{"repo": str(hooks.root), "rev": hooks.commit(), "hooks": listed}]}
    repo.copy_example().write({".pre-commit-config.yaml": config}).commit()
    outside = {name: value for name, value in installer_environment.items() if not name.startswith("GIT_")}
    environment = outside | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "GIT_CONFIG_GLOBAL": "/dev/null"}

    def run(*command):
        done = subprocess.run(command, cwd=repo.root, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    def commit():
        return run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Edit")

    assert run("pre-commit", "install")[0] == 0
    encrypted = repo.read(SECRETS)
    repo.write({SECRETS: "mailerApiKey: mk-hunter2"}).git("add", "--all")
    repo.write({SECRETS: encrypted})  # What is staged counts, not what is on disk.
    code, output = commit()
    assert code == 1 and "plaintext-secret" in output and "hunter2" not in output

    repo.write({"profiles/marketing/base.yaml": None}).git("add", "--all")
    code, output = commit()
    assert code == 1 and "unknown-parent" in output

    repo.git("reset", "--hard")
    repo.write({"profiles/reports/new.yaml": "extends: standard"}).git("add", "--all")
    code, output = commit()
    assert code == 0 and output.count("Passed") == 2, output
    assert repo.git("rev-list", "--count", "HEAD") == "2"


def test_this_projects_own_hooks_check_its_example(example):
    shutil.copy(PROJECT / ".pre-commit-config.yaml", example.root)
    example.commit()
    (example.root / ".venv").symlink_to(Path(sys.executable).parent.parent)
    assert subprocess.run(["pre-commit", "run"], cwd=example.root).returncode == 0
    example.write({SECRETS: "mailerApiKey: mk-hunter2"}).git("add", SECRETS)
    assert subprocess.run(["pre-commit", "run"], cwd=example.root).returncode == 1
