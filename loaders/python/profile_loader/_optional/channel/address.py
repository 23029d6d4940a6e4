"""Which kind of store an address means."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Literal, NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from ..._errors import BundleError, DataError
from .bucket import Bucket
from .bucket_process import BucketProcess
from .store import Folder, Store, is_exposed
from .web import WebStore

Kind = Literal["folder", "web", "bucket"]
_ENDPOINT_PREFIXES = {"s3": "AWS_", "gs": "GOOGLE_", "az": "AZURE_"}
# As a path, it would be published to a local folder, and an error would show the token in its query.
_MISTYPED_URL = r"(?i)^(https?|s3|gs|az):|\?[\w-]+="


class Address(NamedTuple):
    kind: Kind
    # An absolute path, or a URL.
    location: str

    @classmethod
    def parse(cls, text: str, start: str = "") -> Address:
        """A relative folder is from `start`."""
        if not re.match(r"\s*[A-Za-z][\w+.-]+://", text):
            return cls._of_path(text, start)
        try:
            return cls._of_url(text)
        except ValueError:
            raise DataError("the channel's address is not a valid URL") from None

    @classmethod
    def _of_path(cls, text: str, start: str) -> Address:
        path = os.path.abspath(os.path.join(start, text))
        if re.search(_MISTYPED_URL, text) and not os.path.exists(path):
            raise BundleError("there is no such path; an address starts with its scheme, as in https://")
        return cls("folder", path)

    @classmethod
    def _of_url(cls, text: str) -> Address:
        url = urlsplit(text.strip())
        if "@" in url.netloc:
            raise DataError("the channel's address holds a login; give it in headers or in the environment")
        if url.scheme == "file" and url.netloc in ("", "localhost"):
            return cls("folder", os.path.abspath(url2pathname(url.path)))
        if url.scheme not in ("http", "https", *_ENDPOINT_PREFIXES) or not url.hostname or url.port == 0:
            raise DataError(
                "a channel is a folder, or starts with https://, s3://, gs:// or az:// and a name"
            )
        location = url._replace(path=url.path.rstrip("/"), fragment="").geturl()
        return cls("bucket" if url.scheme in _ENDPOINT_PREFIXES else "web", location)

    def __str__(self) -> str:
        """Without the query, which can be a token."""
        return self.location if self.kind == "folder" else self.location.partition("?")[0]

    def __repr__(self) -> str:
        return f"Address({str(self)!r})"

    @property
    def last_part(self) -> str:
        if self.kind == "folder":
            return os.path.basename(self.location)
        return unquote(urlsplit(self.location).path.rpartition("/")[2])

    def child(self, name: str) -> Address:
        if self.kind == "folder":
            return Address(self.kind, os.path.join(self.location, name))
        url = urlsplit(self.location)
        return Address(self.kind, url._replace(path=f"{url.path}/{name}").geturl())

    @property
    def is_exposed(self) -> bool:
        if self.kind != "bucket":
            return self.kind == "web" and is_exposed(self.location)
        prefix = _ENDPOINT_PREFIXES[self.location[:2]]
        names = (name for name in os.environ if re.fullmatch(rf"{prefix}\w*{_ENDPOINT}", name))
        return any(is_exposed(os.environ[name]) for name in names)

    def open(self, headers: Mapping[str, str] | None = None) -> Store:
        if self.kind == "web":
            return WebStore(self.location, headers)
        if headers:
            raise DataError("headers are only for a channel at an HTTP address")
        if self.kind == "folder":
            return Folder(self.location)
        if not find_spec("obstore"):
            raise BundleError("an object store needs the library obstore; install profile-loader[stores]")
        return BucketProcess(self.location) if hasattr(os, "fork") else Bucket(self.location)


# Those of the store itself, and not of a service that gives credentials.
_ENDPOINT = r"(?<!METADATA_)(?<!MSI_)(?<!IDENTITY_)(ENDPOINT(_URL)?(_S3)?|BASE_URL)"
