"""The diff takes short cuts. The bundles of the two sides say, without any, what it should find."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from profile_compiler.compile.bundle import versions_of
from profile_compiler.diff.comparison import compare
from profile_compiler.project.project import Project
from profile_compiler.sources.tree import EditedTree, WorkingTree

SLUGS = ["p0", "p1", "p2", "p3"]
ENVS = ["dev", "prod"]
LEAVES = st.sampled_from([0, 1, True, None, [1]])
VALUES = LEAVES | st.dictionaries(st.sampled_from("xy"), LEAVES, max_size=2)
PARAMS = st.dictionaries(st.sampled_from("abc"), VALUES, max_size=2)


def profile(index):
    parents = st.lists(st.sampled_from(SLUGS[:index]), unique=True, max_size=2) if index else st.just([])
    overlay = st.fixed_dictionaries({"params": st.dictionaries(st.sampled_from("ab"), LEAVES, min_size=1)})
    return st.fixed_dictionaries(
        {"extends": parents, "params": PARAMS},
        optional={
            "environments": st.fixed_dictionaries({"dev": st.fixed_dictionaries({"params": PARAMS})}),
            "overlays": st.fixed_dictionaries({"o": overlay}),
        },
    )


def project(root, profiles, default):
    schema = {"properties": {"a": {"default": default}, "b": {}, "c": {}}}
    files = {"profile-compiler.yaml": {"environments": ENVS}, "schemas/bot.schema.json": schema}
    files |= {f"profiles/bot/{slug}.yaml": content for slug, content in zip(SLUGS, profiles, strict=True)}
    edits = {path: json.dumps(content, indent=1).encode() for path, content in files.items()}
    return Project(EditedTree(WorkingTree(root), edits))


def versions(project, env):
    return versions_of(project.valid_agent("bot"), env)


@settings(max_examples=80)
@given(profiles=st.tuples(*map(profile, range(4))), data=st.data())
def test_it_reaches_just_the_profiles_whose_version_moves(tmp_path, profiles, data):
    index = data.draw(st.integers(0, 3))
    edited = [*profiles[:index], data.draw(profile(index)), *profiles[index + 1 :]]
    default = data.draw(st.sampled_from([0, 0, 0, 1]))
    diff = compare(project(tmp_path, profiles, 0), project(tmp_path, edited, default))
    for env in ENVS:
        old, new = (
            versions(project(tmp_path, profiles, 0), env),
            versions(project(tmp_path, edited, default), env),
        )
        found = [change for change in diff.all_changes if env in (change.environments or ENVS)]
        assert {slug for change in found for slug in change.profiles} == {
            s for s in SLUGS if old[s] != new[s]
        }
        for change in found:
            assert not {blocker.profile for blocker in change.blocked} & set(change.profiles)
            if change.kind == "value":
                assert change.cause.file in (
                    f"profiles/bot/p{index}.yaml",
                    *["schemas/bot.schema.json"] * default,
                )
