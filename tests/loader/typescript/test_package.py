"""The packed tarball, installed in an empty project, and what it meets there."""

import json
import re
import shutil
import subprocess

import psycopg
import pytest

from helpers.bundles import ACME_ID, MARKER, write_agent
from helpers.postgres import postgres_server
from helpers.repository import PROJECT
from helpers.typescript import PACKAGE, built_package
from profile_loader import JsonLinesLog

# Each line needs a module that is loaded on first use: CEL, Jinja, sops.
BODY = """
const main = async () => {
  const profiles = await load("../repo/dist/prod/marketing.json", { reloadEvery: 0.01 });
  const run = await profiles.resolve({ data: { marketingBudget: 24 } });
  const support = await (await load("../repo/dist/prod/support.json")).resolve();
  const failure = await profiles.resolve("lost").catch((error: unknown) => error);
  const found = [
    run.data.monthlyBudget,
    support.render("systemPrompt", { question: "Why?" }).length > 0,
    (await run.secret("mailerApiKey")).slice(0, 3),
    failure instanceof ProfileNotFound,
  ];
  console.log(JSON.stringify(found));
};
void main();
"""
IMPORT = 'import { load, ProfileNotFound } from "profile-loader";'
UNTRACKED = ("node_modules", "build", "dist", "lib")


def run_in(folder, *command, env=None):
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compile_in(folder, *files):
    options = ["--strict", "--module", "node16", "--target", "es2022"]
    options += ["--typeRoots", PACKAGE / "node_modules/@types", "--types", "node"]
    run_in(folder, PACKAGE / "node_modules/.bin/tsc", *options, *files)


def test_the_tarball_serves_by_import_and_by_require(example, tmp_path, installer_environment):
    example.ok("build")
    source = shutil.copytree(PACKAGE, tmp_path / "source", ignore=shutil.ignore_patterns(*UNTRACKED))
    (source / "node_modules").symlink_to(PACKAGE / "node_modules")
    (project := tmp_path / "project").mkdir()
    tarball = run_in(source, "npm", "pack", "--silent", "--pack-destination", project).strip()
    shutil.rmtree(source)
    (project / "package.json").write_text("{}")
    run_in(project, "npm", "install", "--no-audit", tarball, env=installer_environment)
    assert {path.name for path in (project / "node_modules").glob("[!.]*")} == {"@bufbuild", "profile-loader"}

    # tsc checks the shipped declarations too, and makes a `require` of the second file's import.
    for name in ("main.mts", "main.cts"):
        (project / name).write_text(IMPORT + BODY)
    compile_in(project, "main.mts", "main.cts")
    assert 'require("profile-loader")' in (project / "main.cjs").read_text()
    for name in ("main.mjs", "main.cjs"):
        assert json.loads(run_in(project, "node", name)) == [2, True, "mk-", True]


@pytest.mark.parametrize("page", ["docs/typescript.md", "loaders/typescript/README.md"])
def test_the_ts_blocks_of_a_page_compile_and_run_as_one_program(example, signing_key, page):
    blocks = re.findall(r"(?ms)^```ts\n(.*?)^```$", (PROJECT / page).read_text(encoding="utf-8"))
    assert blocks
    example.commit()
    example.ok("publish", example.root / "channel", "--env", "prod", "--sign", signing_key.file)
    example.write({"page.mts": "".join(blocks), "release.pub": signing_key.public}).ok("build")
    (example.root / "node_modules").mkdir()
    (example.root / "node_modules" / "profile-loader").symlink_to(built_package())
    compile_in(example.root, "page.mts")
    run_in(example.root, "node", "page.mjs")


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (PACKAGE / "package-lock.json").read_text()


def test_stats_reads_its_log_as_it_reads_pythons(example):
    example.ok("build")
    script = """
        const { load, JsonLinesLog } = require(process.argv[1]);
        const onEvent = new JsonLinesLog("node.jsonl");
        load("dist/prod/marketing.json", { onEvent }).then(async (profiles) => {
          for (let user = 0; user < 40; user++) {
            const company = ["acme", "globex"][user % 2];
            const run = await profiles.resolve({ user, company, now: "2027-01-31" });
            await profiles.report(run.id, { success: user % 3 > 0, cost: 0.25 });
          }
        });
    """
    run_in(example.root, "node", "-e", script, built_package())
    profiles = example.load("marketing", "prod", on_event=JsonLinesLog(example.root / "python.jsonl"))
    for user in range(40):
        run = profiles.resolve(user=user, company=["acme", "globex"][user % 2], now="2027-01-31")
        profiles.report(run.id, success=user % 3 > 0, cost=0.25)
    ours, pythons = (example.json("stats", example.root / f"{name}.jsonl") for name in ("node", "python"))
    assert ours == pythons and "40 runs" in example.ok("stats", example.root / "node.jsonl")


TABLE = """
const [, folder, options] = process.argv;
const { IntegrationTable, load } = require(folder);
const pool = new (require(`${folder}/node_modules/pg`).Pool)(JSON.parse(options));
const integrations = new IntegrationTable((sql, values) => pool.query(sql, values), { placeholder: "$1" });
load("dist/bot.json", { integrations }).then(async (profiles) => {
  for (const company of ["acme", "globex", "twice", "x' OR '1'='1"]) {
    console.log(await (await profiles.resolve({ company })).secret("apiKey").catch(String));
  }
  console.log(await (await profiles.resolve({ company: "acme" })).secret("pin").catch(String));
  await pool.end();
});
"""


@pytest.fixture
def database():
    with postgres_server() as address:
        with psycopg.connect(address) as connection:
            connection.execute(f"""
                CREATE TABLE CompanyIntegration (CompanyID text, Integration text, APIKey text, Pin text);
                INSERT INTO CompanyIntegration VALUES ('{ACME_ID.lower()}', 'hubspot', 'for-acme', '1'),
                    ('twice', 'HubSpot', '{MARKER}', NULL), ('twice', 'HUBSPOT', '{MARKER}', NULL)
            """)
        yield dict(pair.split("=") for pair in address.replace("dbname", "database").split())


def test_each_company_gets_its_own_row_of_a_real_table(repo, database):
    sources = {
        name: {"integration": "HubSpot", "field": field}
        for name, field in [("apiKey", "APIKey"), ("pin", "Pin")]
    }
    settings = {
        "companies": {"acme": {"id": ACME_ID}, "globex": {}},
        "external_integrations": {"HubSpot": {}},
    }
    write_agent(repo, {"base": {"default": True, "integrations": sources}}, settings).ok("build")
    own, absent, twice, odd, unlisted = run_in(
        repo.root, "node", "-e", TABLE, built_package(), json.dumps(database)
    ).splitlines()
    assert own == "for-acme" and absent.endswith("'globex' has none") and odd.endswith("has none")
    assert "has 2 rows" in twice and MARKER not in twice and "'Pin' is not among the `fields`" in unlisted
