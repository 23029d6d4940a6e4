"""`validate` fails exactly when the real loader can serve an invalid run, and names a caller who gets one."""

import os
from collections import Counter
from functools import partial
from itertools import islice
from random import Random

import pytest

from helpers.in_memory import project_of
from helpers.random_plans import (
    TIMES,
    Judge,
    callers,
    draws_of,
    layers,
    repository,
    run_of,
    section,
    well_formed,
)
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.compile.schema.violations import is_lack
from profile_compiler.project.compilation import compile_all
from profile_loader import load

SEEDS = range(int(os.environ.get("PROOF_SEEDS", 80)))
KINDS = {
    "invalid-value": "schema",
    "missing-param": "schema",
    "rule-violation": "rule",
    "prompt-variable": "template",
}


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
    profiles, resolved = loaded(project, folder), agent.profiles[None]
    served = served_faults(files, profiles, resolved)
    # A file that is only a parent answers for the values that it sets itself, even if no run keeps them.
    of_parents = [each for each in errors if each.profile is None]
    assert all(each.place.file.startswith("profiles/_shared/") for each in of_parents)
    errors = [each for each in errors if each.profile]
    reported = {(each.profile, KINDS[each.code]) for each in errors}
    assert compile_all(project).fails() == bool(served or of_parents)
    # What breaks the schema is not reported again for a policy or a template.
    echoes = {(slug, echo) for slug, kind in served if kind == "schema" for echo in ("rule", "template")}
    # Nothing is computed from values that break a rule.
    is_computed = "computed" in files["profiles/a/base.yaml"]
    echoes |= {(slug, "schema") for slug, kind in reported if kind == "rule" and is_computed}
    assert served - echoes <= reported <= served
    for problem in errors:
        assert_is_hit(problem, files, profiles, resolved)
    return {kind for _, kind in served}


def assert_is_hit(problem, files, profiles, resolved):
    """What a parent lacks too is reported for the parent."""
    slugs = [problem.profile, "base"] if is_lack(problem) else [problem.profile]
    tried = [(slug, named_caller(problem, resolved[slug].document)) for slug in slugs]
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


def tenants_files(random, name):
    file = tenants_file(random)
    if random.random() < 0.6:
        return {f"profiles/a/companies/globex/{name}.yaml": file}
    file.pop("extends", None)
    file = random.choice([file, {"agents": {"a": file}}])
    return {f"profiles/_shared/companies/globex/{name}.yaml": {"default": True, **file}}


def runs_of_others(files, profiles):
    others = (each for each in callers(files, partial(draws_of, files)) if each["company"] != "globex")
    runs = (run_of(profiles, None, caller) for caller in islice(others, 0, None, 7))
    return [run and (run.data, run.profile, run.record["overlays"]) for run in runs]


def loaded(project, folder):
    (folder / "a.json").write_bytes(bundle_bytes(project.agent("a"), None))
    return load(folder / "a.json")


def test_no_edit_in_a_companys_folders_escapes_a_policy_or_changes_anothers_runs(tmp_path):
    accepted = 0
    for random in map(Random, SEEDS):
        files = {path: file for path, file in repository(random).items() if not path.startswith("profiles/")}
        files["schemas/a.schema.json"].pop("allOf")
        name = random.choice(["own", "own", "own", "profile-compiler", "_agent"])
        big = {"for": {"labels": {"plan": "big"}}, "params": {"prompt": "For the big plan"}}
        files["profiles/a/base.yaml"] = {"default": True, "overlays": {"big": big}}
        before = loaded(project_of(files), tmp_path)
        files |= tenants_files(random, name)
        if not compile_all(project := project_of(files)).fails():
            accepted += 1
            after = loaded(project, tmp_path)
            faults = served_faults(files, after, project.agent("a").profiles[None])
            assert "rule" not in {kind for _, kind in faults}, files
            assert runs_of_others(files, after) == runs_of_others(files, before), files
            own = run_of(after, None, {"company": "globex"})
            assert "big" not in own.record["overlays"], files
    assert accepted > len(SEEDS) / 8
