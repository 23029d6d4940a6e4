"""The type of `run.data`: the schema's types, with what the profiles add to that."""

from dataclasses import replace
from typing import Any

from profile_compiler.compile.agent import CompiledAgent
from profile_compiler.compile.model import Resolved
from profile_compiler.typegen.big_integers import allow_big_integers
from profile_compiler.typegen.model import Basic, Field, Record, Type, members_of, union
from profile_compiler.typegen.names import capitalized
from profile_compiler.typegen.presence import Outline, in_every_run
from profile_compiler.typegen.reading import SchemaReader
from profile_compiler.typegen.written import written_values

_INPUT = Field(Basic.ANY, description="An input, which the caller may pass.")
_NO_DEFAULT = 'A run may get no profile. Its reason is then "none", and it has only the caller\'s data.'


def data_type(agent: CompiledAgent) -> Record:
    assert agent.schema, "a valid agent has a schema"
    # Expired profiles count, so that the clock changes nothing.
    served = [agent.active(env) for env in agent.common.environments]
    profiles = [profile for each in served for profile in each]
    written = written_values(profiles)
    whole = SchemaReader(agent.schema).parameters(sorted({str(path[0]) for path, _ in written}))
    allow_big_integers(whole, written)
    fields = Requiring().fields(_all_optional(agent, whole), in_every_run(profiles), "")
    return Record(whole.names, _description(agent, whole, served), fields, whole.others)


def _all_optional(agent: CompiledAgent, whole: Record) -> dict[str, Field]:
    """What the schema requires may still come from a source that gives nothing."""
    fields = {name: each._replace(is_required=False) for name, each in whole.fields.items()}
    inputs = [name for name in agent.sources.file.inputs if not (agent.schema and agent.schema.secret(name))]
    return fields | {name: _INPUT for name in inputs if name not in fields}


def _description(agent: CompiledAgent, whole: Record, served: list[list[Resolved]]) -> str:
    notes = [whole.description or agent.sources.file.description]
    notes += [] if all(map(_has_lasting_default, served)) else [_NO_DEFAULT]
    return "\n\n".join(filter(None, notes))


def _has_lasting_default(profiles: list[Resolved]) -> bool:
    documents = (profile.document for profile in profiles)
    return any(
        each.file.default and not (each.company or each.user or each.file.expires) for each in documents
    )


class Requiring:
    """Requires the keys of an outline. A record may be in use elsewhere too, so it is copied."""

    def __init__(self) -> None:
        self._copies: dict[tuple[Record, tuple[Field, ...]], Record] = {}

    def fields(self, fields: dict[str, Field], outline: Outline, name: str) -> dict[str, Field]:
        return {
            key: self._field(each, outline[key], name + capitalized(key)) if key in outline else each
            for key, each in fields.items()
        }

    def _field(self, field: Field, outline: Any, name: str) -> Field:
        members = (self._type(member, outline, name) for member in members_of(field.type))
        return field._replace(type=union(members), is_required=True)

    def _type(self, whole: Type, outline: Any, name: str) -> Type:
        if not (isinstance(whole, Record) and isinstance(outline, dict)):
            return whole
        fields = self.fields(whole.fields, outline, name)
        if fields == whole.fields:
            return whole
        copy = replace(whole, names=(whole.names[0], name), fields=fields, is_copy=True)
        return self._copies.setdefault((whole, tuple(fields.values())), copy)
