"""What `explain` prints."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from click import style

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.bundle import version_of
from profile_compiler.compile.experiments import Experiment
from profile_compiler.compile.layers import Patch, patches_of
from profile_compiler.compile.model import Resolved
from profile_compiler.compile.origins import Origin
from profile_compiler.diagnostics import Place, RequestError, did_you_mean
from profile_compiler.explain.reasons import Verdict, default_verdicts, layer_verdicts
from profile_compiler.explain.tables import shown, verdict_table, where, where_as_json
from profile_compiler.explain.values import Change, Story, changes_of, layer_stories, leaves, value_stories
from profile_compiler.project.preview import as_owner, preview_choice
from profile_compiler.project.project import Project
from profile_compiler.report.terminal import printable, table

_SIGNS = {"append": "+ ", "remove": "- "}


def _paths_in(patch: Patch) -> list[tuple[str, ...]]:
    return [*leaves(patch.section.params), *(edit.path for edit in patch.section.edits)]


def _details(story: Story) -> Iterator[tuple[str, Origin]]:
    """A list that was set whole has one line for all its items."""
    for first, *later in story.items if story.edits else ():
        yield "item", first
        yield from (("  merged with", origin) for origin in later)
    yield from (("without", edit) for edit in story.edits if edit.action == "remove")
    yield from (("overrides", origin) for origin in story.overridden)


def _title(patch: Patch) -> str:
    layer, variant = patch
    if isinstance(layer, Experiment) and variant is not None:
        return f"{layer.name}: {variant}, {layer.shares[variant]}%"
    return f"overlay {layer.name}"


class Explanation:
    def __init__(
        self,
        project: Project,
        agent: CompiledAgent,
        profile: Resolved,
        param: str | None,
        caller: dict[str, Any],
    ) -> None:
        assert agent.schema is not None
        self._project, self._agent, self._param = project, agent, param
        self._profile = profile
        redaction = project.redaction(agent.name)
        stories = value_stories(profile, agent.schema, redaction)
        self._stories = [story for story in stories if self._is_wanted(story.path)]
        rules = (rule for rule in profile.rules if self._is_wanted(rule.path))
        self._rules = [replace(rule, schema=redaction.masked(rule.path, rule.schema)) for rule in rules]
        self._patches = [
            (patch, change)
            for patch in patches_of(profile.layers)
            for change in changes_of(patch.section, redaction)
            if self._is_wanted(change.path)
        ]
        if param is not None and not (self._stories or self._patches):
            guess = did_you_mean(param, (".".join(story.path) for story in stories))
            raise RequestError(f"`{profile.slug}` has no `{param}`" + (f"; {guess}" if guess else ""))
        self._version = None if profile.document.is_abstract else version_of(agent, profile)
        self._verdicts = list(self._judge(caller))

    def _is_wanted(self, path: tuple[str, ...]) -> bool:
        own, wanted = f"{'.'.join(path)}.", f"{self._param}."
        return self._param is None or own.startswith(wanted) or wanted.startswith(own)

    def _judge(self, caller: dict[str, Any]) -> Iterator[Verdict]:
        project, agent, profile = self._project, self._agent, self._profile
        document = profile.document
        request, caller = as_owner(document, caller)
        if self._param is None and (run := preview_choice(project, agent.name, profile.env, None, caller)):
            yield from default_verdicts(agent, run)
        wanted = {
            (patch.layer.kind, patch.layer.name)
            for patch in patches_of(story.layer for story in layer_stories(profile))
            if any(map(self._is_wanted, _paths_in(patch)))
        }
        run = preview_choice(project, agent.name, profile.env, request, caller)
        if run and run.profile and run.profile.slug == document.slug:
            yield from (
                v for v in layer_verdicts(agent, run) if self._param is None or (v.kind, v.name) in wanted
            )

    def paragraphs(self) -> Iterator[str]:
        project, profile = self._project, self._profile
        file = profile.document.file
        facts = [f"in {profile.env}"] if profile.env else []
        facts += [f"version {self._version}" if self._version else "abstract"]
        facts += [] if file.active else ["switched off"]
        title = style(printable(f"{file.name} ({profile.slug})" if file.name else profile.slug), bold=True)
        lineage = printable(
            " < ".join(["the schema", *(node.document.slug for node in profile.node.lineage)])
        )
        yield f"{title}: {', '.join(facts)}\n{lineage}"
        if rows := list(self._value_rows()):
            yield table(("PARAMETER", "VALUE", "AT"), rows)
        if self._patches:
            yield table(("PARAMETER", "BECOMES", "WITH", "AT"), list(self._patch_rows()))
        if self._rules:
            rules = [
                (".".join(rule.path), shown(rule.schema), where(project, rule.place)) for rule in self._rules
            ]
            yield table(("PARAMETER", "RULE", "AT"), rules)
        if self._verdicts:
            yield verdict_table(project, self._verdicts)

    def _text(self, origin: Origin) -> str:
        if origin.source is not None:
            return origin.source.placeholder
        return "<unset>" if origin.action == "unset" else shown(origin.value, whole=self._param is not None)

    def _value_rows(self) -> Iterator[tuple[str, str, str]]:
        for story in self._stories:
            yield ".".join(story.path), self._text(story.origin), where(self._project, story.origin.place)
            for label, origin in _details(story):
                yield f"  {label}", self._text(origin), where(self._project, origin.place)

    def _patch_rows(self) -> Iterator[tuple[str, str, str, str]]:
        for patch, change in self._patches:
            text = (
                "<unset>" if change.action == "unset" else _SIGNS.get(change.action, "") + shown(change.value)
            )
            yield ".".join(change.path), text, _title(patch), where(self._project, self._place(patch, change))

    def _place(self, patch: Patch, change: Change) -> Place:
        """A key that a switch of branch drops has no line of its own."""
        sections = (section for _, section, own in self._profile.history([patch]) if own)
        effects = (effect for section in sections for effect in section.effects_at(change.path))
        return next((effect.place for effect in effects if effect.action == change.action), patch.place)

    def _at(self, place: Place | None) -> dict[str, Any]:
        return where_as_json(self._project, place)

    def _origin_json(self, origin: Origin) -> dict[str, Any]:
        if origin.source is not None:
            what = {"source": origin.source.kind, **origin.source.terms}
        elif origin.action == "unset":
            what = {"source": "unset"}
        else:
            what = {"source": "default" if origin.node is None else "manual", "value": origin.value}
            what |= {"value_file": origin.in_file.file} if origin.in_file else {}
        return what | {"profile": origin.node and origin.node.document.slug} | self._at(origin.place)

    def _items_json(self, story: Story) -> dict[str, Any]:
        items = [
            self._origin_json(first) | {"merged": list(map(self._origin_json, later))}
            for first, *later in story.items
        ]
        removed = [self._origin_json(edit) for edit in story.edits if edit.action == "remove"]
        return {"items": items, "removed": removed} if isinstance(story.origin.value, list) else {}

    def _story_json(self, story: Story) -> dict[str, Any]:
        holding = {"path": ".".join(story.path), **self._origin_json(story.origin)}
        return (
            holding | {"overrides": list(map(self._origin_json, story.overridden))} | self._items_json(story)
        )

    def _patch_json(self, patch: Patch, change: Change) -> dict[str, Any]:
        what = {"path": ".".join(change.path), "action": change.action, "value": change.value}
        whose = {patch.layer.kind: patch.layer.name, "variant": patch.variant}
        return what | whose | self._at(self._place(patch, change))

    def as_json(self) -> dict[str, Any]:
        profile = self._profile
        return {
            "agent": self._agent.name,
            "env": profile.env,
            "profile": profile.slug,
            "version": self._version,
            "lineage": [node.document.slug for node in profile.node.lineage],
            "values": list(map(self._story_json, self._stories)),
            "conditional": [self._patch_json(*each) for each in self._patches],
            "rules": [
                {"path": ".".join(r.path), "schema": r.schema} | self._at(r.place) for r in self._rules
            ],
            "verdicts": [
                {"kind": v.kind, "name": v.name, "applied": v.applied, "why": v.why} | self._at(v.place)
                for v in self._verdicts
            ],
        }
