"""Schemas as pydantic writes them pass --strict, with the values that the models themselves write."""

import json
import re
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from http import HTTPMethod
from ipaddress import IPv4Address, IPv4Interface, IPv4Network, IPv6Address, IPv6Interface, IPv6Network
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID
from zoneinfo import ZoneInfo

import pydantic
import pytest
from pydantic import BaseModel, Field, RootModel, create_model


class Local(BaseModel):
    kind: Literal["local"]
    path: Path


class Remote(BaseModel):
    kind: Literal["api", "proxy"]
    url: pydantic.HttpUrl
    engine: str | None = Field(None, deprecated=True)


Backend = Annotated[Local | Remote, Field(discriminator="kind")]
API = {"kind": "api", "url": "https://example.com/"}
TYPES = [
    *(
        (kind, f"0b6f2c1e-5d0a-{n}c1b-9a57-3f2e8d7c6b5a")
        for kind, n in [(UUID, 4), (pydantic.UUID1, 1), (pydantic.UUID4, 4), (pydantic.UUID7, 7)]
    ),
    *(
        (kind, "192.0.2.0")
        for kind in (
            IPv4Address,
            IPv4Interface,
            IPv4Network,
            pydantic.IPvAnyAddress,
            pydantic.IPvAnyNetwork,
            pydantic.IPvAnyInterface,
        )
    ),
    *((kind, "2001:db8::") for kind in (IPv6Address, IPv6Interface, IPv6Network)),
    *((kind, "aGk=") for kind in (bytes, pydantic.Base64Str, pydantic.Base64UrlBytes)),
    (date, date(2027, 1, 31)),
    (datetime, datetime(2027, 1, 31, tzinfo=UTC)),
    (time, time(9, tzinfo=UTC)),
    (timedelta, timedelta(minutes=90)),
    (Annotated[Decimal, Field(max_digits=5, decimal_places=2)], "1.50"),
    (Decimal, "1.5"),
    (Fraction, "1/3"),
    (complex, "1+2j"),
    (ZoneInfo, "UTC"),
    (re.Pattern, "^{{.*}}$"),
    (pydantic.DirectoryPath, Path(__file__).parent),
    (pydantic.FilePath, __file__),
    (pydantic.PostgresDsn, "postgres://a,b/db"),
    (pydantic.ByteSize, "1 KiB"),
    (pydantic.PositiveFloat, 0.5),
    (HTTPMethod, "GET"),
    (tuple[int, str], [1, "a"]),
    (set[int] | str | None, [1]),
    (dict[Annotated[str, Field(pattern="^a")], Local], {"ab": {"kind": "local", "path": "/m"}}),
    (Remote | None, API),
    (list[Backend], [API]),
]
Everything = create_model("Everything", **{f"v{n}": (kind, ...) for n, (kind, _) in enumerate(TYPES)})


def messages(repo, model, params):
    schema, profile = json.dumps(model.model_json_schema()), json.dumps({"params": params})
    repo.write({"schemas/a.schema.json": schema, "profiles/a/p.yaml": profile})
    return [each["message"] for each in repo.diagnostics()]


def test_every_common_type(repo):
    values = Everything(**{f"v{n}": value for n, (_, value) in enumerate(TYPES)})
    assert messages(repo, Everything, values.model_dump(mode="json", exclude_unset=True)) == []


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"kind": "x"}, 'llm.kind must be one of "local", "api", "proxy", not "x"'),
        ({"kind": "proxy"}, "llm.url is required, and has no value"),
        (API | {"engine": "e"}, "`llm.engine` is deprecated"),
        (API | {"engien": "e"}, "the schema allows `llm.engien`, but does not declare it"),
    ],
)
def test_an_optional_discriminated_union(repo, value, message):
    assert messages(repo, create_model("Agent", llm=(Backend | None, None)), {"llm": value}) == [message]


def test_a_union_at_the_root(repo):
    assert messages(repo, RootModel[Backend], API) == []
    assert messages(repo, RootModel[Backend], {"kind": "local"}) == ["`path` is required, and has no value"]
