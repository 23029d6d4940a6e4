"""A run's data, the plain way: lay down every ancestor's sections, and each overlay and variant that applies.

It shares no code with the compiler or the loader, and works nothing out ahead of the run.
"""

import json
from copy import deepcopy
from hashlib import sha256


class Interpreter:
    """`item_keys` has each `x-key` by dotted path, and `branches` the keys of each `kind` of map."""

    def __init__(self, family, files, defaults, item_keys, branches):
        self.family, self.files, self.defaults = family, files, defaults
        self.item_keys, self.branches = item_keys, branches

    def data(self, slug, env, overlays, variants):
        data = deepcopy(self.defaults)
        for section in self.sections(slug, env, overlays, variants):
            self.lay(data, deepcopy(section))
        return data

    def lineage(self, slug, seen):
        is_companys = slug.startswith("_shared/") and self.family[slug].get("default")
        agents_default = [
            name for name, file in self.family.items() if file.get("default") and "/" not in name
        ]
        for parent in (agents_default if is_companys else []) + self.family[slug]["extends"]:
            if parent not in seen:
                self.lineage(parent, seen)
        seen.append(slug)
        return seen

    def sections(self, slug, env, overlays, variants):
        lineage = [self.family[name] for name in self.lineage(slug, [])]
        files = [part for file in lineage for part in (file, file.get("agents", {}).get("a", {}))]
        for index, file in enumerate(files):
            yield file
            yield file.get("environments", {}).get(env, {})
            for name, overlay in standing("overlays", file, files[index + 1 :]):
                yield overlay if name in overlays else {}
            for name, experiment in standing("experiments", file, files[index + 1 :]):
                yield experiment.get("variants", experiment).get(variants.get(name), {})

    def lay(self, data, section):
        for path in section.get("unset", ()):
            holder, name = find(data, path)
            holder.pop(name, None)
        for path, items in section.get("remove", {}).items():
            self.remove(*find(data, path), items, self.item_keys.get(path))
        self.merge(data, section.get("params", {}))
        for path, file in section.get("files", {}).items():
            holder, name = find(data, path, is_made=True)
            holder[name] = json.loads(self.files[file]) if file.endswith(".json") else self.files[file]
        for path, items in section.get("append", {}).items():
            self.append(*find(data, path, is_made=True), items, self.item_keys.get(path))

    def merge(self, old, new):
        if old.get("kind") != new.get("kind") and "kind" in old and "kind" in new:
            for key in self.branches[old["kind"]] - self.branches[new["kind"]]:
                old.pop(key, None)
        for key, value in new.items():
            if isinstance(value, dict) and isinstance(old.get(key), dict):
                self.merge(old[key], value)
            else:
                old[key] = value

    def remove(self, holder, name, unwanted, key):
        if name in holder:
            holder[name] = [
                item for item in holder[name] if not is_among(item[key] if key else item, unwanted)
            ]

    def append(self, holder, name, items, key):
        held = holder.setdefault(name, [])
        for item in items:
            if key and (twins := [other for other in held if other[key] == item[key]]):
                self.merge(twins[0], item)
            elif not is_among(item, held):
                held.append(item)


def standing(kind, file, later):
    """A later file replaces a layer of the same name, or drops it."""
    layers = file.get(kind, {}).items()
    return [
        (name, layer)
        for name, layer in layers
        if layer is not None and not any(name in f.get(kind, {}) for f in later)
    ]


def find(data, path, is_made=False):
    *above, name = path.split(".")
    for key in above:
        data = data.setdefault(key, {}) if is_made else data.get(key, {})
    return data, name


def is_among(item, items):
    return json.dumps(item, sort_keys=True) in [json.dumps(other, sort_keys=True) for other in items]


class Targeting:
    """Who gets a layer, read straight from the sources. A caller is `resolve`'s arguments, and `env`."""

    def __init__(self, settings):
        self.companies, self.segments = settings["companies"], settings["segments"]

    def applies(self, name, overlay, caller):
        unit, share = self.unit(overlay, caller), overlay.get("share", 100)
        bits = int(sha256(f"{name}\0\0{unit}".encode()).hexdigest()[:13], 16)
        return self.reaches(overlay, caller) and (share == 100 or bool(unit) and bits / 2**52 < share / 100)

    def reaches(self, layer, caller):
        is_in_time = layer.get("starts", "0") <= caller["now"] <= layer.get("expires", "9")
        return is_in_time and ("for" not in layer or self.matches(layer["for"], caller))

    def unit(self, layer, caller):
        if "unit" not in layer:
            return caller.get("unit") or caller.get("user") or caller.get("company")
        holder, key = find(caller, layer["unit"])
        return holder.get(key)

    def matches(self, written, caller):
        return any(all(self.holds(*item, caller) for item in each.items()) for each in listed(written))

    def holds(self, key, wanted, caller):
        if key == "not":
            return not self.matches(wanted, caller)
        if key == "segment":
            return any(self.matches(self.segments[name], caller) for name in listed(wanted))
        if key in ("labels", "context"):
            own = (self.companies.get(caller.get("company"), {}) if key == "labels" else caller).get(key, {})
            return all(is_among(own.get(name), listed(values)) for name, values in wanted.items())
        return caller.get(key) in listed(wanted)


def listed(value):
    return value if isinstance(value, list) else [value]
