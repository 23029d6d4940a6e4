"""What of the sources a message may show. A misspelt, misplaced or undeclared secret is a secret still."""

import re
from collections.abc import Callable, Collection
from functools import cache, lru_cache

from profile_compiler.diagnostics import AS_WRITTEN, Problem, closest
from profile_compiler.sources.layout import INTEGRATIONS
from profile_compiler.sources.positions import Positions, Span

_SOUNDS_SECRET = re.compile(r"(?i:secret|passw|credential|api.?key)|(?:[Tt]oken|TOKEN|Key|_key|_KEY)$")
_NEVER_QUOTED = re.compile(rf"\.sops\.ya?ml$|^profiles/{INTEGRATIONS}/")
_IS_RECORD = re.compile(rf"profiles/{INTEGRATIONS}/[^.]*\.ya?ml")
_IS_SOURCE = re.compile(r"(?:(?:profiles|schemas)/.*|profile-compiler)\.(?:ya?ml|json)", re.DOTALL)
# In a comment, or as `apiKey:value` or `apiKey = value`, this is no entry, but it was meant as one.
_LIKE_A_KEY = re.compile(r"([\w-]{1,80})(?::|\s*=(?!=))")


class Discretion:
    """`unknown_agents` have a broken schema, so any of their lines may hold a secret."""

    def __init__(
        self,
        positions: Callable[[str], Positions],
        secret_names: Collection[str],
        plain_names: Collection[str],
        unknown_agents: Collection[str],
    ) -> None:
        self._positions = positions
        self._secret_names, self._plain_names = secret_names, plain_names
        self._unknown_agents = unknown_agents
        self._is_secret = cache(self._may_be_secret)
        self._suspects = lru_cache(maxsize=256)(self._find_suspects)

    def _may_be_secret(self, key: str) -> bool:
        if key in self._secret_names or key in self._plain_names:
            return key in self._secret_names
        is_like_one = not key.startswith("x-") and _SOUNDS_SECRET.search(key)
        return bool(is_like_one or closest(key, self._secret_names))

    def _find_suspects(self, path: str) -> dict[int, list[range]]:
        # A test case's `integrations` are stand-ins for fields, most of which are secret.
        also = {"integrations"} if path.endswith((".test.yaml", ".test.yml")) else set()
        also |= {"default", "examples"} if path.startswith("schemas/") and self._unknown_agents else set()
        return self._positions(path).columns_under(lambda key: key in also or self._is_secret(key))

    def source_line(self, path: str, line: int) -> str | None:
        """None where the line may hold a secret."""
        folder = path.removeprefix("profiles/").partition("/")[0] if path.startswith("profiles/") else ""
        is_unjudged = folder in self._unknown_agents or (self._unknown_agents and folder.startswith("_"))
        positions = self._positions(path)
        if is_unjudged or _NEVER_QUOTED.search(path) or line > len(positions.lines):
            return None
        text = positions.lines[line - 1]
        if _IS_SOURCE.fullmatch(path) and (
            not positions.parses
            or line in self._suspects(path)
            or any(map(self._is_secret, _LIKE_A_KEY.findall(text[:2000])))
        ):
            return None
        return text or None

    def wording(self, problem: Problem, span: Span, is_known_secret: bool) -> tuple[str, str | None]:
        """The message and the hint, without any text of the sources that may be a secret."""
        path, message, hint = problem.place.file, problem.message, problem.hint
        if path.endswith((".sops.yaml", ".sops.yml")):
            return message, hint  # The checks of secrets files never tell a value.
        on_line = self._suspects(path).get(span.line, []) if _IS_SOURCE.fullmatch(path) else []
        if problem.code in ("unknown-param", "unknown-key", "duplicate-key") and problem.place.path:
            name = str(problem.place.path[-1])
            if glued := re.match(r"[^:=]*[:=]", name):
                return message.replace(
                    name, f"{glued[0]}…"
                ), "write `key: value`, with a space after the colon"
            if on_line and not (self._is_secret(name) or str(hint).startswith("did you mean")):
                return message.replace(
                    f"`{name}`", "`…`"
                ), "if this is part of a value, put the value in quotes"
        elif is_known_secret or _IS_RECORD.fullmatch(path) or any(span.column in part for part in on_line):
            if problem.code == "invalid-expression":
                return "this is not a valid expression", None
            if problem.code in ("invalid-value", "rule-violation", "invalid-schema") and ", not " in message:
                return message.partition(", not ")[0], hint if hint and AS_WRITTEN in hint else None
        return message, hint
