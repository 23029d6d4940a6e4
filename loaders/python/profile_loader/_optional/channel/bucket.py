"""A channel in S3, Google Cloud Storage or Azure Blob Storage, through obstore."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from http.client import responses
from typing import TYPE_CHECKING, Any

from ..._errors import BundleError
from .store import CHUNK_BYTES, Found, Missing, Store, gather, seconds_for

if TYPE_CHECKING:
    from obstore.store import ObjectStore


class Bucket(Store):
    def __init__(self, url: str, retries: int = 0) -> None:
        self._url, self._retries = url, retries
        self._clients: dict[float, ObjectStore] = {}

    def client(self, seconds: float) -> ObjectStore:
        """One with this timeout. Each keeps its connections and credentials."""
        from obstore.store import from_url

        if seconds not in self._clients:
            # Plain HTTP comes only from an endpoint that the user has set.
            options: Any = {"timeout": timedelta(seconds=seconds), "allow_http": True}
            retry: Any = {"max_retries": self._retries}
            self._clients[seconds] = from_url(self._url, client_options=options, retry_config=retry)
        return self._clients[seconds]

    def read(self, name: str, limit: int, etag: str | None = None) -> Found | None:
        return self.read_within(seconds_for(limit), name, limit, etag)

    def read_within(self, seconds: float, name: str, limit: int, etag: str | None) -> Found | None:
        from obstore.exceptions import NotModifiedError

        with self.explained("read", name):
            try:
                result = self.client(seconds).get(name, options={"if_none_match": etag} if etag else None)
            except NotModifiedError:
                return None
            meta, chunks = result.meta, map(bytes, result.stream(CHUNK_BYTES))
            return Found(gather(chunks, name, limit), meta["e_tag"], meta["version"])

    @contextmanager
    def explained(self, verb: str, name: str) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            if isinstance(error, FileNotFoundError) and "NoSuchBucket" not in str(error):
                raise Missing.named(name) from None
            raise BundleError(f"cannot {verb} {name}: {_cause(str(error))}") from None
        except BaseException as error:
            if type(error).__name__ != "PanicException":  # Rust's panic, whose class cannot be imported.
                raise
            raise BundleError(f"cannot {verb} {name}: {_BAD_SETTING}") from None


def _cause(said: str) -> str:
    """obstore's own text has the whole address and the server's answer, and either can hold a credential."""
    if status := re.search(r"status code: (\d{3})", said):
        code = re.search(r"<Code>([A-Z][a-z][A-Za-z]{1,40})</Code>", said)
        detail = code[1] if code else responses.get(int(status[1]), "")
        cause = f"the store answered {status[1]} {detail}"
    elif re.search("TimedOut|kind: Timeout", said):
        cause = "it timed out"
    elif system := re.search(r'Os \{\s+code: \d+,\s+kind: \w+,\s+message: "([\w ]+)"', said):
        cause = system[1]
    else:
        cause = next((words for sign, words in _SIGNS.items() if sign in said), _UNKNOWN)
    return f"no credentials were found ({cause})" if _ASKS_FOR_CREDENTIALS.search(said) else cause


_SIGNS = {
    "dns error": "the store's host is unknown",
    "Certificate": "the store's certificate is not trusted",
    "kind: Interrupted": "the answer is cut",
    "body": "the answer is cut",
    "Header": "the answer is not an object store's",
}
_BAD_SETTING = "a credential or the endpoint has a character that it may not, such as a line end"
_UNKNOWN = "the request failed; check the address, the endpoint and the credentials"
_ASKS_FOR_CREDENTIALS = re.compile(r"/latest/api/token|/computeMetadata/|/metadata/identity/")
