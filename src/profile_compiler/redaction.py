"""What may be shown. A misspelt, misplaced, undeclared or not yet marked secret is a secret still.

`Project.redaction` gives the policy. `Quoting` applies it to the text of files, for diagnostics.
"""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from profile_compiler.compile import secret_signs
from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.derived import readers_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.schema.parameters import Schema
from profile_compiler.compile.secret_signs import may_be_secret, sign_in, sign_in_key, sounds_secret
from profile_compiler.compile.source_kinds import ExpressionSource, FunctionSource, Source
from profile_compiler.compile.steps import Values
from profile_compiler.diagnostics import KeyPath
from profile_compiler.sources.layout import CASES_ENDINGS, INTEGRATIONS
from profile_compiler.sources.positions import Positions, Span
from profile_compiler.traversal import entries_of
from profile_loader import Run
from profile_loader._shared import Placeholder

# In place of a marked secret, and of what may be one.
SECRET, HIDDEN = Placeholder("<secret>"), secret_signs.HIDDEN

_NEVER_QUOTED = re.compile(rf"\.sops\.ya?ml$|^profiles/{INTEGRATIONS}/")
_IS_RECORD = re.compile(rf"profiles/{INTEGRATIONS}/[^.]*\.ya?ml")
_IS_SOURCE = re.compile(
    r"(?:(?:profiles|schemas)/.*|profile-compiler)\.(?:ya?ml|json)|(?:profiles|prompts)/.*\.(?i:json)",
    re.DOTALL,
)
# In a comment, or as `apiKey:value` or `apiKey = value`, this is no entry, but it was meant as one.
_LIKE_A_KEY = re.compile(r"([\w-]{1,80})(?::|\s*=(?!=))")


class Redaction:
    """Only the newest `schemas` can call a value plain. What any revision marks as a secret is one."""

    def __init__(self, schemas: Iterable[Schema | None], later: "Redaction | None" = None) -> None:
        known = [schema for schema in schemas if schema]
        self._schemas: list[Schema] = (later and later._schemas) or known
        self._plain_names = {name for schema in self._schemas for name in schema.plain_names}
        self.secret_names: set[str] = {name for schema in known for name in schema.secret_names}
        self._passwords: set[str] = {found.name for schema in known for found in schema.parts.passwords}
        self._nestings = [schema.nesting for schema in known if schema.nesting.secret_holders]
        marked = (path for schema in known for path, part in schema.marked_parts() if part.is_secret)
        # The last key that the schema names on the way to each nested secret.
        self.nested_keys = {[key for key in path if key != "*"][-1] for path in marked}
        self._secret_keys: set[str] = {key for schema in known for key in schema.secret_keys}
        self._secret_patterns: set[str] = {name for schema in known for name in schema.secret_patterns}
        if later:
            self._secret_patterns |= later._secret_patterns
            self._nestings += later._nestings
            self._secret_keys |= later._secret_keys
            self.nested_keys |= later.nested_keys
            self.secret_names |= later.secret_names
            self._passwords = (self._passwords - self._plain_names) | later._passwords
        self.hides_name = cache(self._hides_name)
        self._hides_key = cache(self._hides_nested_key)
        # By identity, as profiles share their ancestors' values. Each is kept, so that its id stays its own.
        self._masked: dict[tuple[KeyPath, int], tuple[Any, Any]] = {}

    def with_earlier(self, *schemas: Schema | None) -> "Redaction":
        return Redaction(schemas, self)

    def _hides_name(self, name: str) -> bool:
        """Whether a parameter is hidden whole, with its keys."""
        if name in self.secret_names or name in self._passwords:
            return True
        return name not in self._plain_names and (
            sounds_secret(name) or may_be_secret(name, self.secret_names)
        )

    def _hides_nested_key(self, path: KeyPath) -> bool:
        name = path[-1]
        if isinstance(name, int):
            return False
        if not (self.hides_name(name) or sounds_secret(name) or name in self._secret_keys):
            return False
        is_declared = any(schema.parts.declares(path) for schema in self._schemas)
        if name in self.secret_names and not is_declared:
            return True
        is_likely = name in self.secret_names or name in self._passwords or sounds_secret(name)
        return (is_likely or not is_declared) and not self._is_called_plain(path)

    def _is_called_plain(self, path: KeyPath) -> bool:
        """By every agent that has the parameter."""
        owners = [schema for schema in self._schemas if path and path[0] in schema.parameters]
        return bool(owners) and all(schema.parts.is_called_plain(path) for schema in owners)

    def hides_path(self, path: KeyPath) -> bool:
        """Whether any text there is hidden."""
        inner = (path[:end] for end in range(2, len(path) + 1))
        return self._is_hidden_whole(path) or any(map(self._hides_key, inner))

    def hides(self, path: KeyPath, value: Any) -> bool:
        """Whether a value is hidden whole. One that is not may have hidden parts: show it `masked`."""
        if type(value) is str:
            return self.hides_path(path) or bool(sign_in(value) and not self._is_called_plain(path))
        if self.hides_keys(path, value):
            return True
        return self._is_hidden_whole(path) or (
            self._hides_more_than_text(path, value) and self.hides_path(path)
        )

    def hides_keys(self, path: KeyPath, value: Any) -> bool:
        """Whether it is a map with a key that looks like a secret."""
        return isinstance(value, dict) and any(map(sign_in_key, value)) and not self._is_called_plain(path)

    def _is_hidden_whole(self, path: KeyPath) -> bool:
        return bool(path) and (self.hides_name(str(path[0])) or self.is_in_nested_secret(path))

    def is_in_nested_secret(self, path: KeyPath) -> bool:
        """Any key of the path may be a dotted one."""
        readings = (each for nesting in self._nestings for each in nesting.readings(".".join(map(str, path))))
        return any(way[-1].is_secret for _, way in readings)

    def _hides_more_than_text(self, path: KeyPath, value: Any) -> bool:
        """A mere guess hides no number, such as that of `costPerToken`."""
        keys = (key for key in path[1:] if isinstance(key, str))
        is_marked = (
            k in self.secret_names or k in self._passwords or k.lower().endswith("password") for k in keys
        )
        return value is not None and type(value) is not bool and any(is_marked)

    def params(self, values: dict[str, Any]) -> dict[str, Any]:
        """Parameters' values, or their Sources, as they may be shown."""
        return {name: self.masked((name,), value) for name, value in values.items()}

    def profile(self, profile: Resolved) -> Resolved:
        values = Values(self.params(profile.params), self.params(profile.sources))
        return replace(profile, stack=profile.stack._replace(values=values))

    def run_data(self, agent: CompiledAgent, run: Run) -> dict[str, Any]:
        return self.params(run.data) | dict.fromkeys(self.derived(agent, run) - self.secret_names, HIDDEN)

    def derived(self, agent: CompiledAgent, run: Run) -> set[str]:
        """Those of a run's values that are worked out from something hidden, in any number of steps."""
        sources = agent.profiles[run.record["env"]][run.profile.slug].sources.values() if run.profile else ()
        hidden = {name for name, value in run.data.items() if self.masked((name,), value) is not value}
        derived = {source.name for source in sources if self.source(source) is not source}
        return (derived | readers_of(hidden | derived, sources)) & run.data.keys()

    def newly_hidden(self, agent: CompiledAgent, env: str | None) -> list[str]:
        """The parameters in which a revision may hold in plaintext what was marked as a secret later."""
        if agent.schema is None or self._secret_patterns <= set(agent.schema.secret_patterns):
            return []
        held = (
            pair for profile in agent.concrete(env) for pair in (profile.params | profile.sources).items()
        )
        return sorted({name for name, value in held if self.masked((name,), value) is not value})

    def masked(self, path: KeyPath, value: Any) -> Any:
        """A value or a Source as it may be shown: the same object, if nothing in it is hidden."""
        if isinstance(value, Source):
            return self.source(value)
        if self.hides(path, value):
            is_marked = not self.secret_names.isdisjoint(path[:1]) or self.is_in_nested_secret(path)
            return SECRET if is_marked else HIDDEN
        if not isinstance(value, dict | list):
            return value
        if (path, id(value)) not in self._masked:
            self._masked[path, id(value)] = value, self._masked_parts(path, value)
        return self._masked[path, id(value)][1]

    def _masked_parts(self, path: KeyPath, value: dict[str, Any] | list[Any]) -> Any:
        shown = {step: self.masked((*path, step), part) for step, part in entries_of(value)}
        if all(shown[step] is part for step, part in entries_of(value)):
            return value
        return shown if isinstance(value, dict) else list(shown.values())

    def source(self, source: Source) -> Source:
        path = (source.name,)
        if isinstance(source, ExpressionSource) and self.hides(path, source.expression):
            return replace(source, expression=HIDDEN)
        if isinstance(source, FunctionSource):
            args = self._masked_parts(path, source.args)
            return source if args is source.args else replace(source, args=args)
        return source


class Quoting:
    """`unknown_agents` have a broken schema, so any of their lines may hold a secret."""

    def __init__(
        self, redaction: Redaction, positions: Callable[[str], Positions], unknown_agents: Collection[str]
    ) -> None:
        self.redaction = redaction
        self._positions, self._unknown_agents = positions, unknown_agents
        self._suspects = lru_cache(maxsize=256)(self._find_suspects)

    def is_secrets_key(self, key: str) -> bool:
        if not self.redaction.nested_keys.isdisjoint((key, *key.split("."))):
            return True
        return key not in ("x-secret", "x-key") and self.redaction.hides_name(key)

    def _find_suspects(self, file: str) -> dict[int, list[range]]:
        """By line, the columns that may hold a secret."""
        if not _IS_SOURCE.fullmatch(file):
            return {}
        # A test case's `integrations` are stand-ins for fields, most of which are secret.
        also = {"integrations"} if file.endswith(CASES_ENDINGS) else set()
        also |= {"default", "examples"} if file.startswith("schemas/") and self._unknown_agents else set()
        return self._positions(file).columns_under(lambda key: key in also or self.is_secrets_key(key))

    def _is_unjudged(self, file: str) -> bool:
        folder = file.removeprefix("profiles/").partition("/")[0] if file.startswith("profiles/") else ""
        return folder in self._unknown_agents or bool(self._unknown_agents and folder.startswith("_"))

    def source_line(self, file: str, line: int) -> str | None:
        """None where the line may hold a secret."""
        positions = self._positions(file)
        if self._is_unjudged(file) or _NEVER_QUOTED.search(file) or line > len(positions.lines):
            return None
        text = positions.lines[line - 1]
        if sign_in(text):
            return None
        if _IS_SOURCE.fullmatch(file) and (
            not positions.parses
            or line in self._suspects(file)
            or any(map(self.is_secrets_key, _LIKE_A_KEY.findall(text[:2000])))
        ):
            return None
        return text or None

    def hides_value(self, file: str, span: Span) -> bool:
        """Whether a message must leave out the value that is written there."""
        is_suspect = any(span.column in columns for columns in self._suspects(file).get(span.line, ()))
        return is_suspect or bool(_IS_RECORD.fullmatch(file) or sign_in(span.text))

    def hides_key(self, file: str, span: Span, key: str) -> bool:
        """Whether an unknown key may be a piece of a secret, as after a comma in `{apiKey: a,b}`."""
        return span.line in self._suspects(file) and not self.is_secrets_key(key)
