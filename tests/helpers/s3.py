"""A throwaway S3 server on loopback: SeaweedFS."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, Request, build_opener

BUCKET = "bucket"
_PARTS = ("master", "volume", "filer", "s3")


class S3Server(NamedTuple):
    # What leads a client there, with made-up credentials.
    variables: dict
    # The same buckets over plain HTTP, with ETags, as a CDN would serve them.
    web: str
    pid: int


def _free_ports(count):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def _command(folder, ports):
    weed = shutil.which("weed")
    assert weed, "weed is not on PATH; `make test` fetches it"
    return [
        *(weed, "server", "-s3", f"-dir={folder}", f"-s3.config={folder}/s3.json"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
        *("-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0"),
        *(f"-{part}.localSocket={folder}/{part}.sock" for part in ("filer", "s3")),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]


def _wait_until(attempt, server, log):
    deadline = time.monotonic() + 90
    while True:
        try:
            return attempt()
        except OSError:
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)


def _make_bucket(ports):
    """A bucket is a folder of the filer. The first write waits until the server is 15 seconds old."""
    socket.create_connection(("127.0.0.1", ports["s3.port"])).close()
    address = f"http://127.0.0.1:{ports['filer.port']}/buckets/{BUCKET}/ready"
    build_opener(ProxyHandler({})).open(Request(address, b"yes", method="PUT"), timeout=30).close()


@contextmanager
def s3_server():
    names = [f"{part}.{port}" for part in _PARTS for port in ("port", "port.grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    keys = {"accessKey": "MADEUP" + secrets.token_hex(7).upper(), "secretKey": secrets.token_hex(20)}
    identity = {"name": "tests", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = {"cwd": folder, "env": {"PATH": os.defpath, "HOME": name, "TMPDIR": name}}
        with (
            open(folder / "log", "w") as log,
            subprocess.Popen(_command(folder, ports), stdout=log, stderr=log, **options) as server,
        ):
            try:
                _wait_until(lambda: _make_bucket(ports), server, folder / "log")
                variables = {
                    "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
                    "AWS_ACCESS_KEY_ID": keys["accessKey"],
                    "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
                    "AWS_REGION": "us-east-1",
                }
                yield S3Server(variables, f"http://127.0.0.1:{ports['filer.port']}/buckets", server.pid)
            finally:
                server.kill()
                for part in _PARTS:
                    Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(
                        missing_ok=True
                    )
