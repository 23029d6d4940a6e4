"""Both packages, installed outside the checkout as users install them."""

import json
import shutil
import subprocess
import sys

import pytest

from helpers.repository import PROJECT, Repo


@pytest.fixture
def run(installer_environment, tmp_path):
    def run(*command, cwd=tmp_path, **variables):
        environment = installer_environment | variables
        environment.pop("PYTHONPATH", None)
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def clone(tmp_path):
    """The working tree as a git repository of its own, so that uncommitted work is tested too."""
    copy = Repo(tmp_path / "clone")
    for name in ("src", "loaders/python"):
        shutil.copytree(PROJECT / name, copy.root / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(PROJECT / name, copy.root)
    copy.commit()
    return copy.root


def install(run, tmp_path, clone, folder, source):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "built", clone / folder)
        [target] = (tmp_path / "built").glob("*.whl")
    else:
        target = f"git+{clone.as_uri()}" + (f"#subdirectory={folder}" if folder else "")
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    pip = sys.executable, "-m", "pip", "--python", "venv/bin/python"
    run(*pip, "install", "--no-compile", "--constraint", PROJECT / "requirements.txt", target)
    shutil.rmtree(clone)
    return tmp_path / "venv" / "bin", [
        item["name"] for item in json.loads(run(*pip, "list", "--format=json"))
    ]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_compiler_works_once_installed(run, tmp_path, clone, example, source):
    scripts, _ = install(run, tmp_path, clone, "", source)
    compiler = scripts / "profile-compiler"
    assert run(compiler, "--version").startswith("profile-compiler 0.")
    run(compiler, "build", cwd=example.root)
    example.ok("build", "--check")
    run(compiler, "-C", "fresh", "init")
    run(compiler, "-C", "fresh", "test")
    for extra, arguments in (("stats", ["profile-compiler.yaml"]), ("ui", ["--export", "site"])):
        done = subprocess.run([compiler, extra, *arguments], cwd=example.root, capture_output=True, text=True)
        assert (done.returncode, f"profile-compiler[{extra}]" in done.stderr) == (2, True)
    [package] = scripts.parent.glob("lib/*/site-packages/profile_compiler")
    assert shipped(package) == shipped(PROJECT / "src" / "profile_compiler")


def shipped(package):
    files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return sorted(path.relative_to(package) for path in files)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_loader_installs_alone(run, tmp_path, clone, example, source):
    scripts, installed = install(run, tmp_path, clone, "loaders/python", source)
    assert installed == ["profile-loader"]
    example.ok("build")
    program = """
from profile_loader import BundleError, load
print(load("dist/prod/sales.json").resolve(company="acme").secret("sfApiKey"))
try:
    load("dist/prod/marketing.json")
except BundleError as error:
    print(error)
"""
    key = str(PROJECT / "examples" / "THROWAWAY-age-key.txt")
    home = str(tmp_path)
    output = run(scripts / "python", "-c", program, cwd=example.root, SOPS_AGE_KEY_FILE=key, HOME=home)
    assert output.startswith("made-up-acme-salesforce-key\n")
    assert "profile-loader[cel]" in output


def test_the_pins_are_exact_and_name_no_host():
    pins = (PROJECT / "requirements.txt").read_text().splitlines()
    assert [pin for pin in pins if "==" not in pin.partition(";")[0] or "://" in pin] == []


def test_the_demo_shows_what_callers_get(example):
    example.ok("build")
    demo = [sys.executable, PROJECT / "examples" / "demo.py"]
    output = subprocess.run(demo, cwd=example.root, capture_output=True, text=True, check=True).stdout
    assert "gets Acme (company-default)" in output
    assert "made-up" not in output
