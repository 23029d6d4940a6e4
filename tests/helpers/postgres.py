"""A throwaway PostgreSQL server on loopback."""

import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psycopg


def _account():
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _link_or_copy(source, target):
    if os.stat(source).st_mode & 0o004 and os.stat(source).st_dev == os.stat(Path(target).parent).st_dev:
        os.link(source, target)
    else:
        shutil.copyfile(source, target)
        os.chmod(target, 0o755)


def _programs(folder, account):
    """The folder of initdb and postgres, moved to where the account can reach it if it cannot."""
    initdb = shutil.which("initdb")
    assert initdb, "initdb is not on PATH; `make test` fetches it"
    programs = Path(initdb).resolve().parent
    if subprocess.run(["test", "-x", programs / "initdb"], cwd="/", **account).returncode == 0:
        return programs
    for part in ("bin", "lib", "share"):
        shutil.copytree(programs.parent / part, folder / part, symlinks=True, copy_function=_link_or_copy)
    for parent, _, _ in os.walk(folder):
        os.chmod(parent, 0o755)
    # conda-forge's programs hold the path that they were installed at, so one as long takes its place.
    old = os.fsencode(programs.parent)
    new = os.fsencode(folder).ljust(len(old), b"/")
    assert len(new) == len(old), f"let other users enter {programs.parent}, or run the tests as one of them"
    for name in ("initdb", "postgres"):
        (folder / "bin" / name).unlink()
        (folder / "bin" / name).write_bytes((programs / name).read_bytes().replace(old, new))
        (folder / "bin" / name).chmod(0o755)
    return folder / "bin"


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_for(server, address, log):
    deadline = time.monotonic() + 60
    while True:
        try:
            return psycopg.connect(address).close()
        except psycopg.OperationalError:
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)


@contextmanager
def postgres_server():
    """Yields the connection string."""
    account, password, port = _account(), secrets.token_hex(), _free_port()
    # Not under pytest's temporary folder, which only its owner can enter.
    with tempfile.TemporaryDirectory(prefix="", dir="/tmp") as name:
        folder = Path(name)
        programs = _programs(folder, account)
        (folder / "password").write_text(password)
        for path in (folder, folder / "password"):
            os.chown(path, account.get("user", -1), account.get("group", -1))
        options = {"cwd": folder, "env": {"PATH": os.defpath, "LC_ALL": "C", "TZ": "GMT"}, **account}
        initdb = [programs / "initdb", "-D", "data", "-U", "tests", "-E", "UTF8", "--no-sync"]
        initdb += ["-A", "scram-sha-256", "--pwfile", "password"]
        done = subprocess.run(initdb, capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stderr
        command = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        address = f"host=127.0.0.1 port={port} user=tests password={password} dbname=postgres"
        with (
            open(folder / "log", "w") as log,
            subprocess.Popen(command, stdout=log, stderr=log, **options) as server,
        ):
            try:
                _wait_for(server, address, folder / "log")
                yield address
            finally:
                server.send_signal(signal.SIGINT)
