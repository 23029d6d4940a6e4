import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from helpers.channels import new_key
from helpers.repository import PROJECT, Repo, new_age_key
from helpers.s3 import BUCKET, s3_server
from helpers.web_server import web_server

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

REAL_ENVIRONMENT = dict(os.environ)
os.environ["PATH"] = os.pathsep.join(
    [str(Path(sys.executable).parent), str(PROJECT / ".tools" / "bin"), os.environ["PATH"]]
)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees the developer's keys, git settings or CI variables."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(
            ("SOPS_", "GIT_", "GITHUB_", "AWS_", "AZURE_", "GOOGLE_", "PROFILE_COMPILER_")
        ) or name in ("NO_COLOR", "GNUPGHOME"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / ".config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("SOPS_DISABLE_VERSION_CHECK", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def installer_environment():
    """The environment in which pip finds the developer's package index."""
    return REAL_ENVIRONMENT | {"PATH": os.environ["PATH"]}


@pytest.fixture
def repo(tmp_path):
    """An empty profiles repository."""
    return Repo(tmp_path / "repo")


@pytest.fixture
def age_key(private_home, monkeypatch):
    """A fresh age key, which sops finds in the environment."""
    key = new_age_key()
    monkeypatch.setenv("SOPS_AGE_KEY", key.private)
    return key


@pytest.fixture
def pgp_fingerprint(monkeypatch):
    # gpg-agent's socket needs a short path.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        monkeypatch.setenv("GNUPGHOME", home)
        make = [
            "gpg",
            "--batch",
            "--status-fd=1",
            "--passphrase=",
            "--quick-generate-key",
            "u-123",
            "future-default",
        ]
        made = subprocess.run(make, capture_output=True, text=True, check=True)
        yield re.search(r"KEY_CREATED \w (\w+)", made.stdout)[1]
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], check=True)


@pytest.fixture
def signing_key(tmp_path):
    return new_key(tmp_path / "key.pem")


@pytest.fixture
def web(tmp_path):
    with web_server(tmp_path / "www") as server:
        yield server


@pytest.fixture(scope="session")
def s3():
    with s3_server() as server:
        yield server


@pytest.fixture
def bucket(s3, private_home, monkeypatch):
    """An empty place on the S3 server, to which the environment leads."""
    for name, value in s3.variables.items():
        monkeypatch.setenv(name, value)
    return f"s3://{BUCKET}/{os.urandom(4).hex()}"


@pytest.fixture
def example(repo, private_home, monkeypatch):
    """A copy of this project's example repository, with its throwaway key in the environment."""
    monkeypatch.setenv("SOPS_AGE_KEY_FILE", str(PROJECT / "examples" / "THROWAWAY-age-key.txt"))
    return repo.copy_example()
