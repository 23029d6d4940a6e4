"""`validate` fails exactly when the real loader can serve an invalid run, and names a caller who gets one."""

import os
from collections import Counter
from functools import partial
from random import Random

import pytest

from helpers.in_memory import project_of
from helpers.random_plans import TIMES, Judge, callers, layers, repository, run_of, section
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.project.compilation import compile_all
from profile_loader import load
from profile_loader._shared import shares

SEEDS = range(int(os.environ.get("PROOF_SEEDS", 80)))
KINDS = {
    "invalid-value": "schema",
    "missing-param": "schema",
    "rule-violation": "rule",
    "prompt-variable": "template",
}


def well_formed(random):
    """Without a removal that has nothing to remove, which is an error of another kind."""
    while True:
        project = project_of(files := repository(random))
        errors = [each for each in project.agent("a").problems if each.severity == "error"]
        if "nothing-to-unset" not in {each.code for each in errors}:
            return files, project, errors


def draws_of(files, unit, kind):
    def drawn(key):
        layers = (item for file in files.values() for item in file.get(key, {}).items())
        return [(name, layer) for name, layer in layers if layer.get("unit") == kind]

    sizes = {
        name: {v: each["share"] for v, each in e["variants"].items()} for name, e in drawn("experiments")
    }
    rollouts = (shares.is_in(name, overlay.get("share", 100), unit) for name, overlay in drawn("overlays"))
    return *rollouts, *(shares.assign(name, arms, unit) for name, arms in sizes.items())


def named_caller(problem, document):
    caller = {"now": TIMES[0]}
    if "caller" not in problem.fields:
        return caller | {"company": document.company, "user": document.user}
    for fields in (fact.fields for fact in problem.fields["caller"].fields["facts"] or ()):
        if "id" in fields:
            caller[fields["fact"]] = fields["id"]
        else:
            caller |= {"context": {"channel": fields["value"]}} if "value" in fields else fields
    return caller


def served_faults(files, profiles, slugs):
    judge, found = Judge(files), set()
    for caller in callers(files, partial(draws_of, files)):
        for slug in slugs:
            if run := run_of(profiles, slug, caller):
                found.update(
                    (slug, kind) for kind, is_broken in judge.faults(run, caller).items() if is_broken
                )
    return found


def compare(seed, folder):
    files, project, errors = well_formed(Random(seed))
    agent = project.agent("a")
    (folder / "a.json").write_bytes(bundle_bytes(agent, None))
    profiles, resolved = load(folder / "a.json"), agent.profiles[None]
    served = served_faults(files, profiles, resolved)
    reported = {(each.profile, KINDS[each.code]) for each in errors}
    assert compile_all(project).fails() == bool(served)
    # What breaks the schema is not reported again for a policy or a template.
    echoes = {(slug, echo) for slug, kind in served if kind == "schema" for echo in ("rule", "template")}
    # Nothing is computed from values that break a rule.
    is_computed = "computed" in files["profiles/a/base.yaml"]
    echoes |= {(slug, "schema") for slug, kind in reported if kind == "rule" and is_computed}
    assert served - echoes <= reported <= served
    for problem in errors:
        slug = problem.profile if resolved[problem.profile].document.company else "base"
        assert_is_hit(problem, files, profiles, [resolved[slug], resolved["base"]])
    return {kind for _, kind in served}


def assert_is_hit(problem, files, profiles, candidates):
    """What a parent lacks too is reported for the parent."""
    profile = next((each for each in candidates if each.document.path == problem.place.file), candidates[0])
    tried = [(each.slug, named_caller(problem, each.document)) for each in (candidates[0], profile)]
    runs = [(run, caller) for slug, caller in tried if (run := run_of(profiles, slug, caller))]
    assert any(Judge(files).faults(run, caller)[KINDS[problem.code]] for run, caller in runs), (
        problem,
        tried,
    )


@pytest.mark.parametrize("seeds", [SEEDS[start : start + 40] for start in SEEDS[::40]], ids=str)
def test_validate_agrees_with_every_run(seeds, tmp_path):
    seen = Counter()
    for seed in seeds:
        try:
            seen.update(compare(seed, tmp_path) or ["valid"])
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
    assert seen.keys() >= {"valid", "schema", "rule"}


def tenants_file(random):
    """With whatever a company could try: a `when`, a run-time source, or the settings' own keys."""
    file = section(random) | layers(random, ["o1", "o2", "s1", "e1"], "globex", 3)
    for overlay in file["overlays"].values():
        overlay |= random.choice([{}, {"when": "has(context.channel)"}])
    tries = [
        {"computed": {"size": "has(context.channel) ? 3 : 1"}},
        {"policies": {}},
        {"labels": {"plan": "big"}},
    ]
    return file | random.choice([{"extends": "base"}, {}]) | random.choice([{}] * 9 + tries)


def test_no_edit_in_a_companys_folders_changes_or_escapes_a_policy(tmp_path):
    accepted = 0
    for random in map(Random, SEEDS):
        files = {path: file for path, file in repository(random).items() if not path.startswith("profiles/")}
        files["schemas/a.schema.json"].pop("allOf")
        name = random.choice(["own", "own", "own", "profile-compiler", "_agent"])
        files["profiles/a/base.yaml"] = {"default": True}
        files[f"profiles/a/companies/globex/{name}.yaml"] = tenants_file(random)
        if not compile_all(project := project_of(files)).fails():
            accepted += 1
            (tmp_path / "a.json").write_bytes(bundle_bytes(agent := project.agent("a"), None))
            faults = served_faults(files, load(tmp_path / "a.json"), agent.profiles[None])
            assert "rule" not in {kind for _, kind in faults}, files
    assert accepted > len(SEEDS) / 8
