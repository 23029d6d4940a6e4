"""One section of a profile's file, as plain data that is changed in place."""

from typing import Any

from profile_compiler.compile.paths import ParamPath, value_at

# The keys of a section whose own keys are dotted paths.
_BY_PATH = ("remove", "files", "append")


class WrittenSection:
    def __init__(self, data: dict[str, Any], keys: ParamPath) -> None:
        self._data, self.keys = data, keys

    def get(self, *keys: str) -> Any:
        return value_at(self._data, (*self.keys, *keys))

    def entries(self, kind: str) -> dict[str, Any]:
        found = self.get(kind)
        return found if isinstance(found, dict) else {}

    def put(self, keys: ParamPath, value: Any) -> None:
        holder, keys = self._data, (*self.keys, *keys)
        for key in keys[:-1]:
            if not isinstance(holder.get(key), dict):
                holder[key] = {}
            holder = holder[key]
        holder[keys[-1]] = value

    def remove(self, *keys: str) -> None:
        """With the maps that this empties."""
        path = (*self.keys, *keys)
        while path and isinstance(holder := value_at(self._data, path[:-1]), dict) and path[-1] in holder:
            del holder[path[-1]]
            path = () if holder else path[:-1]

    def put_list(self, keys: ParamPath, items: list[Any]) -> None:
        self.put_or_remove(keys, items or None)

    def put_or_remove(self, keys: ParamPath, value: Any) -> None:
        if value is None:
            self.remove(*keys)
        else:
            self.put(keys, value)

    @property
    def unset(self) -> list[str]:
        written = self.get("unset")
        return written if isinstance(written, list) else [written] if isinstance(written, str) else []

    def do_without(self, path: ParamPath) -> None:
        if ".".join(path) not in self.unset:
            self.put(("unset",), [*self.unset, ".".join(path)])

    def is_unset(self, path: ParamPath) -> bool:
        return any(is_within(".".join(path), each) for each in self.unset)

    def drop_steps(self, path: ParamPath) -> None:
        """Those at or under a path that would be laid over, or clash with, a value in `params`."""
        for kind in _BY_PATH:
            for name in [each for each in self.entries(kind) if is_within(each, ".".join(path))]:
                self.remove(kind, name)

    def drop_source(self, path: ParamPath) -> None:
        for kind in ("computed", "integrations") if len(path) == 1 else ():
            self.remove(kind, *path)

    def inherit(self, path: ParamPath) -> None:
        self.remove("params", *path)
        self.drop_source(path)
        self.drop_steps(path)
        kept = [each for each in self.unset if not is_within(each, ".".join(path))]
        if kept != self.unset:
            self.put_list(("unset",), kept)


def is_within(dotted: str, outer: str) -> bool:
    return f"{dotted}.".startswith(f"{outer}.")
