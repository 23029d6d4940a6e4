"""Part of a repository's layout, and the faults that bear on that part."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from profile_compiler.compile.inputs import Common
from profile_compiler.sources.layout import INTEGRATIONS, Folder


def part_of(folder: Folder, slugs: Iterable[str]) -> Folder:
    """With these profiles and their secrets, and no test files."""
    paths = {slug: folder.documents[slug] for slug in slugs if slug in folder.documents}
    secrets = {slug: folder.secrets[slug] for slug in paths if slug in folder.secrets}
    return replace(
        folder, documents=dict(sorted(paths.items(), key=lambda item: item[1])), secrets=secrets, tests={}
    )


def bears_on(path: str, common: Common, agent: str, slugs: Collection[str]) -> bool:
    """False for a file that these profiles cannot depend on."""
    schema = common.schemas.get(agent)
    top, _, rest = path.partition("/")
    if top == "schemas":
        return schema is None or path == schema.root.file
    if top != "profiles" or rest.startswith(f"{INTEGRATIONS}/"):
        return True
    if schema is None and rest.startswith(f"{agent}/"):
        return True
    return rest.removeprefix(f"{agent}/").partition(".")[0] in slugs
