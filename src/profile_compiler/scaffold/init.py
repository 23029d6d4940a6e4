"""Starting a repository from a template, in a folder that may hold other things already."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from profile_compiler.diagnostics import InvalidSources, RequestError, listing
from profile_compiler.editor import SETTINGS, editor_files
from profile_compiler.project.compilation import compile_all
from profile_compiler.project.project import Project
from profile_compiler.scaffold.recipients import sops_config
from profile_compiler.sources.tree import (
    SETTINGS_FILES,
    SOPS_CONFIG,
    SOURCE_FOLDERS,
    EditedTree,
    Tree,
    WorkingTree,
    checkout_of,
    is_root,
)
from profile_compiler.sources.yaml.edit import edit_yaml

WORKFLOW = ".github/workflows/profiles.yml"
PUBLISHING = ".github/workflows/publish.yml"


@dataclass(frozen=True, slots=True)
class Start:
    agents: Sequence[str]
    files: dict[str, bytes]
    # Files that the template has too, and that stay as they are.
    kept: list[str]
    # The top of the git repository that holds the folder, if one does.
    git_root: Path | None
    has_sops_config: bool


class _Nothing:
    """The tree of a folder that does not exist yet."""

    files: Mapping[str, bool] = {}

    def read(self, path: str) -> bytes | None:
        return None


def plan_repository(root: Path, template: str, recipients: Sequence[str] = ()) -> Start:
    sources = dict(_template(template))
    tree: Tree = WorkingTree(root) if root.is_dir() else _Nothing()
    _require_room(root, tree, sources)
    if recipients:
        if SOPS_CONFIG in tree.files:
            raise RequestError(
                f"{SOPS_CONFIG} exists already; add the key there, and leave out --age-recipient"
            )
        sources[SOPS_CONFIG] = sops_config(recipients)
    project = Project(EditedTree(tree, sources))
    if (result := compile_all(project)).fails(strict=False):
        raise InvalidSources(
            result.diagnostics, "nothing was written: the files that are here would not build"
        )
    git_root = checkout_of(root)
    extras = dict(_template("common")) | editor_files(project, None)
    inputs = {"directory": root.relative_to(git_root).as_posix()} if git_root and git_root != root else {}
    env = {"env": project.settings.environments[-1]} if project.settings.environments else {}
    extras[WORKFLOW] = _with_inputs(extras[WORKFLOW], "check", inputs)
    extras[PUBLISHING] = _with_inputs(extras[PUBLISHING], "publish", inputs | env)
    kept = [path for path in extras if _is_taken(root, path)]
    new = {path: content for path, content in (sources | extras).items() if path not in kept}
    return Start(project.agent_names, new, kept, git_root, SOPS_CONFIG in project.tree.files)


def _template(name: str) -> Iterator[tuple[str, bytes]]:
    return _walk(files("profile_compiler.scaffold") / "templates" / name, "")


def _walk(folder: Traversable, prefix: str) -> Iterator[tuple[str, bytes]]:
    """A dot-file is stored as dot-NAME, so that neither git nor the wheel's builder obeys or drops it."""
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        path = prefix + re.sub("^dot-", ".", entry.name)
        if entry.is_dir():
            yield from _walk(entry, f"{path}/")
        else:
            yield path, entry.read_bytes()


def _is_taken(root: Path, path: str) -> bool:
    """By anything at all, or by a link or a file where one of its folders should be."""
    target = root / path
    folders = [root / folder for folder in Path(path).parents[:-1]]
    return target.is_symlink() or target.exists() or any(f.is_symlink() or f.is_file() for f in folders)


def _require_room(root: Path, tree: Tree, sources: Mapping[str, bytes]) -> None:
    for above in root.parents:
        if is_root(above) and root.relative_to(above).parts[0] in SOURCE_FOLDERS:
            raise RequestError(f"{root} is inside the profiles repository {above}; add to it with `new`")
    if any(name in tree.files for name in SETTINGS_FILES) or any(
        path.startswith("profiles/") and path.endswith((".yaml", ".yml")) for path in tree.files
    ):
        raise RequestError(
            f"{root} holds profiles or their settings already, and init overwrites nothing. Add a profile "
            "with `profile-compiler new`, or start in another folder with -C"
        )
    if taken := [path for path in sources if _is_taken(root, path)]:
        raise RequestError(f"init overwrites nothing, and something is in the way of {listing(taken)}")


def _with_inputs(workflow: bytes, job: str, inputs: Mapping[str, str]) -> bytes:
    for name, value in inputs.items():
        workflow = edit_yaml(WORKFLOW, workflow, {("jobs", job, "steps", 1, "with", name): value})
    return workflow


def next_steps(root: Path, start: Start) -> list[str]:
    """What is left to do by hand."""
    steps = []
    if start.git_root is None:
        steps.append("Put the folder under git: `git init`, and commit everything.")
    if WORKFLOW in start.files:
        steps.append(f"In {WORKFLOW}, replace OWNER with the GitHub account that hosts profile-compiler.")
        if start.git_root not in (None, root):
            steps.append(f"Move that file to {start.git_root}/.github/workflows/, where GitHub looks for it.")
    if PUBLISHING in start.files:
        moved = (
            "" if start.git_root in (None, root) else f", and move it to {start.git_root}/.github/workflows/"
        )
        steps.append(f"To publish on each merge, follow the comments in {PUBLISHING}{moved}.")
    if ".gitignore" in start.kept:
        steps.append("Add `/dist/` to your .gitignore.")
    if SETTINGS in start.kept:
        steps.append(f"Run `profile-compiler editor`, which adds the schemas to your {SETTINGS}.")
    if not start.has_sops_config:
        steps.append(f"Before the first secret, name a public key in {SOPS_CONFIG}; `age-keygen` makes one.")
    return steps
