"""A channel behind any web server or CDN."""

from __future__ import annotations

import io
import re
import socket
from collections.abc import Mapping
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, responses
from time import monotonic
from typing import Any
from urllib.error import URLError
from urllib.parse import quote, urljoin, urlsplit
from urllib.request import AbstractHTTPHandler, OpenerDirector, ProxyHandler, Request

from ..._errors import BundleError, DataError
from .store import CHUNK_BYTES, Found, Missing, Store, gather, is_loopback, seconds_for, unreadable

_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_REDIRECTS = 5


class WebStore(Store):
    def __init__(self, url: str, headers: Mapping[str, str] | None = None) -> None:
        self._url = urlsplit(url)
        self._headers = _checked(headers or {})

    def read(self, name: str, limit: int, etag: str | None = None) -> Found | None:
        path = f"{quote(self._url.path.rstrip('/'), safe='/%:@=+,;')}/{name}"
        try:
            with self._open(self._url._replace(path=path).geturl(), etag, seconds_for(limit)) as response:
                return None if etag and response.status == 304 else _body(response, name, limit)
        except (OSError, HTTPException, ValueError) as error:
            raise unreadable(name, _cause(error)) from None

    def _open(self, url: str, etag: str | None, seconds: float) -> HTTPResponse:
        deadline, own = monotonic() + seconds, self._headers
        common = {"User-Agent": "profile-loader"} | ({"If-None-Match": etag} if etag else {})
        for _ in range(_MAX_REDIRECTS + 1):
            response = _get(url, common | own, deadline)
            if response.status not in _REDIRECTS:
                return response
            response.close()
            url = _redirected(url, response.headers.get("Location", ""))
            own = own if urlsplit(url)[:2] == self._url[:2] else {}
        raise URLError("it redirects too often")


def _checked(headers: Mapping[str, str]) -> dict[str, str]:
    """http.client would refuse these too, but it quotes the value."""
    for name, value in headers.items():
        if not (isinstance(name, str) and re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII)):
            raise DataError("a name in headers is not the name of a header")
        if not (isinstance(value, str) and re.fullmatch(r"[\t -~]*", value.strip())):
            raise DataError(f"the header {name} must be one line of ASCII text")
    return {name: value.strip() for name, value in headers.items()}


def _redirected(url: str, location: str) -> str:
    target = urljoin(url, location)
    stays_as_plain = url.startswith("http:") and is_loopback(url) == is_loopback(target)
    if target.startswith("https:") or (target.startswith("http:") and stays_as_plain):
        return target
    raise URLError("it redirects to an address that is less safe")


def _body(response: HTTPResponse, name: str, limit: int) -> Found:
    if response.status == 404:
        raise Missing.named(name)
    if response.status != 200:
        raise unreadable(name, f"the server answered {response.status} {responses.get(response.status, '')}")
    content = gather(iter(partial(response.read1, CHUNK_BYTES), b""), name, limit)
    if response.length:
        raise BundleError(f"{name} is cut: the connection ended before its last byte")
    return Found(content, response.headers.get("ETag"))


def _cause(error: Exception) -> str:
    reason = error.reason if isinstance(error, URLError) else error
    if isinstance(reason, str):
        return reason
    if isinstance(reason, TimeoutError):
        return "it timed out"
    return getattr(reason, "strerror", None) or f"the answer is broken ({type(reason).__name__})"


def _get(url: str, headers: dict[str, str], deadline: float) -> HTTPResponse:
    opener = OpenerDirector()
    opener.add_handler(ProxyHandler({} if is_loopback(url) else None))
    opener.add_handler(_DeadlineHandler(deadline))
    response: HTTPResponse = opener.open(Request(url, headers=headers), timeout=_seconds_left(deadline))
    return response


def _seconds_left(deadline: float) -> float:
    if (seconds := deadline - monotonic()) <= 0:
        raise TimeoutError
    return seconds


class _DeadlineHandler(AbstractHTTPHandler):
    """urllib's own timeout is for each read, so a server that drips bytes could hold it for ever."""

    def __init__(self, deadline: float) -> None:
        super().__init__()
        self._deadline = deadline

    def http_open(self, request: Request) -> HTTPResponse:
        return self.do_open(partial(self._connection, HTTPConnection), request)

    def https_open(self, request: Request) -> HTTPResponse:
        return self.do_open(partial(self._connection, HTTPSConnection), request)

    def _connection(self, kind: Any, host: str, **options: Any) -> Any:
        connection = kind(host, **options)
        connection.response_class = self._response
        return connection

    def _response(self, sock: socket.socket, *arguments: Any, **options: Any) -> HTTPResponse:
        response = HTTPResponse(sock, *arguments, **options)
        response.fp = io.BufferedReader(_DeadlineReader(sock, response.fp.detach(), self._deadline))
        return response


class _DeadlineReader(io.RawIOBase):
    def __init__(self, sock: socket.socket, raw: Any, deadline: float) -> None:
        self._socket, self._raw, self._deadline = sock, raw, deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._socket.settimeout(_seconds_left(self._deadline))
        return int(self._raw.readinto(buffer))

    def close(self) -> None:
        self._raw.close()
        super().close()
