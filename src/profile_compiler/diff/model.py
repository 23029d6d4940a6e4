"""What changes for whom, apart from how it is shown. Nothing here ever holds a secret's value."""

import json
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from profile_loader._shared import canonical

# In the order that changes are shown.
Kind = Literal[
    "environment",
    "company",
    "setting",
    "segment",
    "policy",
    "recipient",
    "loader",
    "profile",
    "default",
    "lock",
    "rule",
    "value",
    "computed",
    "secret",
    "integration",
    "record",
    "overlay",
    "experiment",
    "schema",
    "prompt",
]
Action = Literal[
    "added",
    "removed",
    "changed",
    "renamed",
    "switched-on",
    "switched-off",
    "loosened",
    "tightened",
    "not-compared",
]
# `hidden` is plain text that is, or once was, a secret. `invalid` is a source that did not compile.
Form = Literal["value", "profile", "secret", "hidden", "expression", "function", "integration", "invalid"]
# Why a change is marked, where its kind and action do not say.
Hazard = Literal[
    "breaks-applications",
    "stops-loaders",
    "drops-inherited-items",
    "platform-key",
    "company-key",
    "needs-passing",
]


class Value(NamedTuple):
    """One side of a change. It is kept as JSON text, so that equal changes can be grouped."""

    form: Form
    text: str = "null"

    @classmethod
    def of(cls, data: Any, form: Form = "value") -> "Value":
        return cls(form, canonical(data))

    @property
    def data(self) -> Any:
        return json.loads(self.text)


SECRET = Value("secret")
HIDDEN = Value("hidden")


class Item(NamedTuple):
    """One that a list gains, loses, or has with other content under the same `x-key`."""

    before: Value | None
    after: Value | None


class Items(NamedTuple):
    changed: tuple[Item, ...]
    # Whether those that both lists have are in another order.
    is_reordered: bool
    has_kept: bool
    key: str | None


class Line(NamedTuple):
    file: str
    line: int
    # The line is gone, so this is where it was in the base.
    is_old: bool = False


class Blocker(NamedTuple):
    """A descendant that a change does not reach, because the profile `by` sets the value itself."""

    profile: str
    by: str
    # None when it is unset.
    value: Value | None


class BaseError(NamedTuple):
    """It has no message, which could repeat a value that has since become a secret."""

    code: str
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Change:
    kind: Kind
    action: Action
    # A parameter or a path into one; or the name of a profile, overlay, company, key or prompt.
    subject: str
    # Which part of the subject, such as a rule's `maximum` or an overlay's `expires`.
    aspect: str = ""
    before: Value | None = None
    after: Value | None = None
    # Empty when it is the same in all of them.
    environments: tuple[str, ...] = ()
    profiles: tuple[str, ...] = ()
    cause: Line | None = None
    blocked: tuple[Blocker, ...] = ()
    # The computed parameters that read this one.
    feeds: tuple[str, ...] = ()
    # The files that a recipient opens, or the companies that a default reaches.
    others: tuple[str, ...] = ()
    # Lines that start with "+", "-" or " ". With several profiles, they are those of the first.
    details: tuple[str, ...] = ()
    # It takes a safeguard away, lets someone new in, or makes a caller's request fail.
    is_risky: bool = False
    hazard: Hazard | None = None
    # Profiles whose lists differ otherwise share the change. `before` and `after` are the first one's.
    items: Items | None = None
    # Those that are served something else for it, in order of name.
    companies: tuple[str, ...] = ()
    # Of these, the ones that newly get the overlay or experiment, and the ones that no longer do.
    joined: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    # No profile has this change: the companies get other layers, because their labels differ.
    is_by_labels: bool = False
    # Of another default: each value that differs for its callers, which `details` has as lines.
    values: tuple["Change", ...] = ()


@dataclass(frozen=True, slots=True)
class AgentDiff:
    name: str
    action: Literal["added", "removed", "changed"]
    changes: tuple[Change, ...]
    # How many profiles are served on either side.
    profile_count: int
    base_errors: tuple[BaseError, ...] = ()
    # False when every run gets the values that it got, as after a finished rollout is folded into the base.
    changes_values: bool = True

    @property
    def companies(self) -> list[str]:
        return sorted({name for change in self.changes for name in change.companies})

    @property
    def profiles(self) -> list[str]:
        """Those that some change reaches."""
        return sorted({slug for change in self.changes for slug in change.profiles})


@dataclass(frozen=True, slots=True)
class Diff:
    # Those that belong to no one agent.
    changes: tuple[Change, ...]
    # Only those with a change, or with a base that does not compile.
    agents: tuple[AgentDiff, ...]

    @property
    def all_changes(self) -> list[Change]:
        return [*self.changes, *(change for agent in self.agents for change in agent.changes)]

    @property
    def companies(self) -> list[str]:
        return sorted({name for change in self.all_changes for name in change.companies})

    @property
    def changes_values(self) -> bool:
        return any(agent.changes_values for agent in self.agents) or any(c.companies for c in self.changes)

    @property
    def is_empty(self) -> bool:
        return not self.all_changes

    @property
    def base_errors(self) -> list[BaseError]:
        return sorted(
            {error for agent in self.agents for error in agent.base_errors}, key=lambda e: e[1:] + e
        )
