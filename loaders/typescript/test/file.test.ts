import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";

import { BundleError, DataError, load, type Profiles } from "#src/index";

import { bundleOf, newFolder, saved } from "./helpers.js";

const version = (n: number, rest?: object) => bundleOf({ params: { n } }, rest);
const served = async (profiles: Profiles) => (await profiles.resolve()).data.n as number;

test("a file serves however it was saved", async () => {
  const [path, pretty] = [saved(version(1)), JSON.stringify(version(1), null, 2).replaceAll("\n", "\r\n")];
  for (const content of [
    pretty,
    `\ufeff${pretty}`,
    Buffer.from(`\ufeff${pretty}`, "utf16le"),
    gzipSync(pretty),
  ]) {
    writeFileSync(path, content);
    assert.equal(await served(await load(pathToFileURL(path))), 1);
  }
});

test("a bundle for other callers is refused", async () => {
  const path = saved(version(1));
  await assert.rejects(load(path, { env: "dev" }), /built for 'prod', not for 'dev'/);
  await assert.rejects(load(path, { agent: "sales" }), /the agent 'support', not for 'sales'/);
  await assert.rejects(load(path, { company: "acme" }), /every company, not for the company 'acme' alone/);
});

test("a misspelt option, or an interval that is none, is refused", async () => {
  const path = saved(version(1));
  await assert.rejects(load(path, { reload_every: 1 } as object), /no option 'reload_every'/);
  await assert.rejects((await load(path)).resolve({ companyId: "acme" } as object), /no option 'companyId'/);
  for (const reloadEvery of [-1, NaN, "5"])
    await assert.rejects(load(path, { reloadEvery } as object), DataError);
});

test("a change is seen after the interval, until close", async (context) => {
  const clock = context.mock.method(process, "uptime", () => 0);
  const path = saved(version(1));
  const profiles = await load(path, { reloadEvery: 30 });
  saved(version(2), path);
  assert.equal(await served(profiles), 1);
  clock.mock.mockImplementation(() => 30);
  assert.equal(await served(profiles), 2);
  profiles.close();
  saved(version(3), path);
  clock.mock.mockImplementation(() => 90);
  assert.equal(await served(profiles), 2);
});

test("rewrites of equal size within one tick of the clock are seen", async () => {
  const path = saved(version(0));
  const profiles = await load(path, { reloadEvery: 0 });
  for (let n = 1; n < 100; n++) {
    saved(version(n % 10), path);
    assert.equal(await served(profiles), n % 10);
  }
});

test("a file that was only touched is not parsed again", async (context) => {
  const path = saved(version(1));
  const profiles = await load(path);
  const parse = context.mock.method(JSON, "parse");
  writeFileSync(path, readFileSync(path));
  assert.deepEqual([await profiles.refresh(), parse.mock.callCount()], [false, 0]);
  saved(version(2), path);
  assert.deepEqual([await profiles.refresh(), parse.mock.callCount()], [true, 1]);
});

test("a swapped link is followed", async () => {
  const [link, draft] = [join(newFolder(), "bundle.json"), join(newFolder(), "draft")];
  symlinkSync(saved(version(1)), link);
  const profiles = await load(link, { reloadEvery: 0 });
  symlinkSync(saved(version(2)), draft);
  renameSync(draft, link);
  assert.equal(await served(profiles), 2);
});

const FAULTS: [RegExp, (path: string) => unknown][] = [
  [/cannot read the bundle/, (path) => rmSync(path)],
  [/not whole JSON/, (path) => writeFileSync(path, "{")],
  [/not a profile bundle/, (path) => writeFileSync(path, "[]")],
  [/does not match its digest/, (path) => saved({ ...version(2), env: "dev" }, path)],
  [/upgrade profile-loader/, (path) => saved(version(2, { format: 3 }), path)],
  [/the shape of its format/, (path) => saved(version(2, { profiles: 1 }), path)],
  [/another agent or environment/, (path) => saved(version(2, { env: "dev" }), path)],
  [/now the bundle for the company/, (path) => saved(version(2, { only_company: "acme" }), path)],
];

for (const [message, spoil] of FAULTS) {
  test(`the last good bundle serves, and ${message} is logged once`, async () => {
    const [path, logged] = [saved(version(1)), [] as string[]];
    const profiles = await load(path, { reloadEvery: 0, logger: { error: (text) => logged.push(text) } });
    spoil(path);
    assert.deepEqual([await served(profiles), await served(profiles), logged.length], [1, 1, 1]);
    assert.ok(profiles.status.error instanceof BundleError);
    assert.match(profiles.status.error.message, message);
    saved(version(1), path);
    assert.deepEqual([await served(profiles), profiles.reloadError], [1, null]);
  });
}

test("an option of the wrong kind is refused, and not shown", async () => {
  const token = { authorization: "made-up" };
  const wrong = {
    headers: new Headers(token),
    secrets: new Map(Object.entries(token)),
    functions: "made-up",
    integrations: token,
    onEvent: "made-up.jsonl",
    logger: token,
    cache: new URL("file:///made-up"),
    company: 9,
  };
  for (const [name, value] of Object.entries(wrong)) {
    const message = new RegExp(`^${name} must be (?!.*made-up)`);
    await assert.rejects(load("none.json", { [name]: value }), { name: "DataError", message });
  }
  await assert.rejects(load("none.json", { secrets: process.env }), { name: "BundleError" });
});
