"""Part of a repository's layout, and the faults that bear on that part."""

from collections.abc import Collection
from dataclasses import replace

from profile_compiler.compile.company_defaults import slugs_served
from profile_compiler.compile.inputs import Common
from profile_compiler.diagnostics import Place, Problem
from profile_compiler.sources.layout import INTEGRATIONS, Folder


def part_of(folder: Folder, slugs: Collection[str]) -> Folder:
    """With these profiles and their secrets, and no test files."""
    paths = {slug: folder.documents[slug] for slug in slugs if slug in folder.documents}
    secrets = {slug: folder.secrets[slug] for slug in paths if slug in folder.secrets}
    return replace(
        folder,
        documents=dict(sorted(paths.items(), key=lambda item: item[1])),
        secrets=secrets,
        tests={},
        wanted=frozenset(slugs),
    )


def is_anothers(problem: Problem, common: Common, agent: str) -> bool:
    """Whether only other agents can depend on what is at fault."""
    named_at = (note.place for note in problem.notes if note.phrase.kind == "note.file-named")
    addressed = _agents_addressed(next(named_at, problem.place), common)
    # A name that is no agent's may be this one's, misspelt.
    if addressed and addressed <= common.schemas.keys():
        return agent not in addressed
    return _is_anothers_file(problem.place.file, common, agent)


def _agents_addressed(place: Place, common: Common) -> set[str]:
    """By the policy or the `agents` section that holds a place. None, if it could not be read in full."""
    match place.path:
        case ("policies", str(name), *_) if place.file == common.segments.path:
            policy = common.settings.policies.get(name)
            return set(policy and policy.agents or ())
        case ("agents", str(name), *_):
            document = common.shared.get(place.file.removeprefix("profiles/").rpartition(".")[0])
            return {name} if document and not document.lost else set()
    return set()


def _is_anothers_file(path: str, common: Common, agent: str) -> bool:
    top, _, rest = path.partition("/")
    if (schema := common.schemas.get(agent)) is None:
        return False
    if top == "schemas":
        return not rest.startswith(f"{agent}.schema.") and path not in schema.links.files_from(schema.root)
    return top == "profiles" and (folder := rest.partition("/")[0]) != agent and folder in common.schemas


def bears_on(path: str, common: Common, agent: str, slugs: Collection[str]) -> bool:
    """False for a file of profiles other than these."""
    top, _, rest = path.partition("/")
    if top != "profiles" or rest.startswith(f"{INTEGRATIONS}/"):
        return True
    if rest.startswith("_") and rest.lower().endswith(".json"):  # A shared file's `files` may name it.
        return True
    if common.schemas.get(agent) is None and rest.startswith(f"{agent}/"):
        return True
    slug = rest.removeprefix(f"{agent}/").partition(".")[0]
    may_be_served = slug in common.shared and common.shared[slug].is_company_default
    return slug in slugs or (may_be_served and any(each in slugs for each in slugs_served(slug)))
