from functools import partial
from random import Random

import pytest

from helpers import random_plans
from profile_compiler.compile.bundle import bundle_bytes
from profile_compiler.find.query import Query
from profile_compiler.find.search import search
from profile_compiler.project.compilation import compile_all
from profile_loader import load


def valid_repository(random):
    while True:
        files, project, errors = random_plans.well_formed(random)
        if not errors and not compile_all(project).fails():
            return files, project


def served_models(files, agent, folder):
    (folder / "a.json").write_bytes(bundle_bytes(agent, None))
    profiles, served = load(folder / "a.json"), set()
    for caller in random_plans.callers(files, partial(random_plans.draws_of, files)):
        for each in agent.concrete(None) if caller["company"] in random_plans.COMPANIES else ():
            if run := random_plans.run_of(profiles, each.slug, caller):
                served.add((run.data.get("model"), caller["company"]))
    return {each for each in served if each[0]}


@pytest.mark.parametrize("seed", range(12))
def test_it_names_the_companies_that_the_loader_serves_each_value(seed, tmp_path):
    files, project = valid_repository(Random(seed))
    matches = search(project, Query.parse("model"), None, None)
    whos = ((each.origin.value, each.who.companies | each.who.on_request) for each in matches)
    named = {(value, name) for value, names in whos for name in names if name}
    assert named == served_models(files, project.agent("a"), tmp_path)
