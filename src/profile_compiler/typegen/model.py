"""Types, in no language yet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple


class Basic(Enum):
    STRING = "string"
    INTEGER = "integer"
    # An integer from 2^53 on.
    BIG = "bigint"
    NUMBER = "number"
    BOOLEAN = "boolean"
    NULL = "null"
    ANY = "any"
    NEVER = "never"


@dataclass(frozen=True)
class Constant:
    # As JSON, in which 1 and true differ.
    text: str


@dataclass(frozen=True)
class ListOf:
    rest: "Type"
    # The types of the first items, and how many of those must be there.
    first: tuple["Type", ...] = ()
    least: int = 0


@dataclass(frozen=True)
class MapOf:
    value: "Type"


@dataclass(frozen=True)
class Union:
    members: tuple["Type", ...]


class Field(NamedTuple):
    type: "Type"
    is_required: bool = False
    description: str = ""
    is_deprecated: bool = False


@dataclass(eq=False)
class Record:
    """A map with declared keys."""

    # What it would like to be called, the best first.
    names: tuple[str, ...]
    description: str = ""
    fields: dict[str, Field] = field(default_factory=dict)
    others: "Type" = Basic.NEVER
    # A copy that requires more keys leaves its name to the original, if that is in use.
    is_copy: bool = False

    @property
    def any_value(self) -> "Type":
        """What a key gives that is not known until run time."""
        return union([self.others, *(each.type for each in self.fields.values())])


@dataclass(eq=False)
class Alias:
    """A type that holds itself, and is no record."""

    names: tuple[str, ...]
    target: "Type" = Basic.ANY


Named = Record | Alias
Type = Basic | Constant | ListOf | MapOf | Union | Named


def members_of(whole: Type) -> tuple[Type, ...]:
    return whole.members if isinstance(whole, Union) else (whole,)


def union(types: Iterable[Type]) -> Type:
    distinct = dict.fromkeys(member for each in types for member in members_of(each))
    members = sorted((each for each in distinct if each is not Basic.NEVER), key=lambda m: m is Basic.NULL)
    if Basic.ANY in distinct:
        return Basic.ANY
    return Union(tuple(members)) if len(members) > 1 else next(iter(members), Basic.NEVER)


def named_in(whole: Type) -> Iterator[Named]:
    """Those that it is written with, and not what they in turn hold."""
    if isinstance(whole, Named):
        yield whole
    else:
        yield from (named for part in parts_of(whole) for named in named_in(part))


def parts_of(whole: Type) -> tuple[Type, ...]:
    match whole:
        case ListOf(rest, first):
            return (*first, rest)
        case MapOf(inner) | Alias(target=inner):
            return (inner,)
        case Union(members):
            return members
        case Record(fields=fields, others=others):
            return (*(each.type for each in fields.values()), others)
    return ()
