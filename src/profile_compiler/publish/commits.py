"""Whether a commit may be published."""

from profile_compiler.diagnostics import OutsideError, RequestError, listing
from profile_compiler.project.pack_lock import LOCK_FILE
from profile_compiler.sources.git_calls import DEEPEN, Git
from profile_compiler.sources.tree import ROOT_FILES, SOURCE_FOLDERS

_SOURCES = (*SOURCE_FOLDERS, "prompts", *ROOT_FILES, LOCK_FILE)
_ANYWAY = "--force publishes it anyway"


def check_committed(git: Git) -> None:
    if paths := git.uncommitted(_SOURCES):
        raise RequestError(f"a release is built from a commit, and these are not committed: {listing(paths)}")


def check_not_behind(git: Git, commit: str, live: str) -> None:
    """A slow CI job must not undo a later merge."""
    if git.is_ancestor(live, commit):
        return
    if git.is_ancestor(commit, live):
        raise RequestError(
            f"{commit[:12]} is older than the live commit, {live[:12]}; "
            f"`rollback` goes back to an earlier release, and {_ANYWAY}"
        )
    unsure = f"cannot tell whether {commit[:12]} is older than the live commit, {live[:12]}"
    if git.is_shallow():
        raise OutsideError(f"{unsure}, in a shallow clone; {DEEPEN}")
    if not git.has_commit(live):
        raise RequestError(f"{unsure}, which this clone lacks; run `git fetch`, or else {_ANYWAY}")
