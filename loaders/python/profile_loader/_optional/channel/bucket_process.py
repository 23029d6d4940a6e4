"""Reading a bucket in a process of its own.

obstore starts threads that a fork does not copy, and once it has run, every call hangs in a forked worker. So
it never runs in the application: each process that follows a bucket has a helper, which ends when it does.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

from ..._errors import BundleError
from .bucket import Bucket
from .store import Found, Store, seconds_for, unreadable

_START = f"import json, sys; sys.path[:] = json.loads(sys.argv[1]); import {__name__} as m; m.serve()"
_SECONDS_TO_START = 20


class _Helper:
    def __init__(self, url: str) -> None:
        self.owner = os.getpid()
        self.pipe, far_end = Pipe()
        command = [sys.executable, "-P", "-c", _START, json.dumps(list(map(str, sys.path)))]
        with far_end:
            # In its own session, so that Ctrl-C at a terminal reaches only the application.
            self._process = subprocess.Popen(
                command, stdin=far_end.fileno(), stdout=subprocess.DEVNULL, start_new_session=True
            )
        self.pipe.send(url)

    def end(self) -> None:
        self.pipe.close()
        if self.owner == os.getpid():
            self._process.kill()
            self._process.wait()
        else:
            self._process.returncode = 0  # It is the parent's to end.


class BucketProcess(Store):
    def __init__(self, url: str) -> None:
        self._url = url
        self._helper: _Helper | None = None

    def read(self, name: str, limit: int, etag: str | None = None) -> Found | None:
        try:
            answer = self._ask(name, limit, etag)
        except (OSError, EOFError) as error:
            self.close()
            is_late = isinstance(error, TimeoutError)
            raise unreadable(name, "it timed out" if is_late else "the helper process has ended") from None
        except BaseException:
            self.close()  # Or the next question would get the answer to this one.
            raise
        if isinstance(answer, BundleError):
            raise answer
        return answer

    def _ask(self, name: str, limit: int, etag: str | None) -> Found | BundleError | None:
        if self._helper and self._helper.owner != os.getpid():
            self.close()
        helper = self._helper = self._helper or _Helper(self._url)
        helper.pipe.send((seconds_for(limit), name, limit, etag))
        if not helper.pipe.poll(seconds_for(limit) + _SECONDS_TO_START):
            raise TimeoutError
        answer: Found | BundleError | None = helper.pipe.recv()
        return answer

    def close(self) -> None:
        helper, self._helper = self._helper, None
        if helper:
            helper.end()


def serve() -> None:
    pipe = Connection(0)
    with suppress(EOFError, OSError):
        bucket = Bucket(pipe.recv())
        while True:
            try:
                pipe.send(bucket.read_within(*pipe.recv()))
            except BundleError as error:
                pipe.send(error)
