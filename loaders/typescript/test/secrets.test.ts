// With the real sops and a fresh age key.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { delimiter, join } from "node:path";
import { afterEach, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";

import { IntegrationError, load, type LogEvent, SecretError } from "#src/index";
import { limits } from "#src/optional/sops";

import { bundleOf, loaded, newFolder, saved } from "./helpers.js";

const MARKER = "marker-5f1c9e-s3cret";
const KEY = execFileSync("age-keygen", { encoding: "utf8", stdio: "pipe" });
const { PATH = "", NODE_TEST_CONTEXT } = process.env;
// None of the developer's keys.
const ENVIRONMENT = { PATH, NODE_TEST_CONTEXT, HOME: newFolder(), SOPS_AGE_KEY: KEY };
const PARAMETERS = { key: { secret: true, types: ["string"] }, pin: { secret: true, types: ["integer"] } };

process.env = { ...ENVIRONMENT };
afterEach(() => {
  process.env = { ...ENVIRONMENT };
});

function encrypted(entries: object): string {
  const recipient = /age1\w+/.exec(KEY)?.[0] ?? "";
  const command = ["--config", devNull, "encrypt", "--age", recipient, "--filename-override", "x.yaml"];
  return execFileSync("sops", command, {
    input: JSON.stringify(entries),
    encoding: "utf8",
    env: ENVIRONMENT,
  });
}

const TEXT = encrypted({ key: MARKER, pin: "9007199254740993" });

function sealed(file: object = {}, params: object = { tone: "calm" }): object {
  const secret_files = { f: { path: "main.sops.yaml", text: TEXT, ...file } };
  return bundleOf({ params, secrets: { key: "f", pin: "f" } }, { parameters: PARAMETERS, secret_files });
}

async function runOf(file?: object) {
  return (await loaded(sealed(file))).resolve();
}

/** A script takes the place of sops, and can run the real one as `real`. Gives a counter of its calls. */
function inPlaceOfSops(script = 'real "$@"'): () => number {
  const folder = newFolder();
  const start = `#!/bin/sh\nreal() { PATH='${ENVIRONMENT.PATH}' sops "$@"; }\necho >> ${folder}/calls\n`;
  writeFileSync(join(folder, "sops"), start + script, { mode: 0o755 });
  writeFileSync(join(folder, "calls"), "");
  process.env.PATH = folder + delimiter + ENVIRONMENT.PATH;
  return () => readFileSync(join(folder, "calls")).length;
}

function allTextOf(value: unknown): string {
  const everything = { depth: Infinity, showHidden: true, getters: true, maxStringLength: Infinity };
  const shown = [value, structuredClone(value), { ...(value as object) }].map((each) =>
    inspect(each, everything),
  );
  return [...shown, JSON.stringify(value), String(value)].join();
}

function refusal(message: RegExp, kind = SecretError) {
  return (error: Error) => {
    assert.ok(error instanceof kind);
    assert.match(error.message, message);
    return !allTextOf(error).includes(MARKER);
  };
}

test("a file is decrypted once, on first use, however many ask", async () => {
  const [calls, run] = [inPlaceOfSops(), await runOf()];
  assert.equal(calls(), 0);
  const keys = await Promise.all(Array.from({ length: 20 }, () => run.secret("key")));
  assert.deepEqual(new Set(keys), new Set([MARKER]));
  assert.deepEqual(await run.withSecrets(), { tone: "calm", key: MARKER, pin: 9007199254740993n });
  assert.deepEqual([calls(), run.data], [1, { tone: "calm" }]);
});

const external = { key: { integration: "Hub", field: "Key", external: true } };
const lookedUp = bundleOf({ integrations: external }, { parameters: PARAMETERS });
const nested = { server: { nested: [{ properties: { token: 1 } }, { secret: true }] } };
const ROUTES = {
  sops: [sealed(), {}, {}, "key"],
  "a stand-in": [sealed({ text: "" }), { secrets: { key: MARKER } }, {}, "key"],
  "the caller": [sealed({ text: "" }), {}, { key: MARKER }, "key"],
  "a lookup": [lookedUp, { integrations: () => MARKER }, {}, "key"],
  "a map of the caller's": [
    bundleOf({}, { parameters: nested }),
    {},
    { server: { token: MARKER } },
    "server.token",
  ],
} as const;

for (const [route, [bundle, options, data, name]] of Object.entries(ROUTES)) {
  test(`nothing shows a secret from ${route}`, async () => {
    const events: LogEvent[] = [];
    const profiles = await loaded(bundle, { ...options, onEvent: (event) => events.push(event) });
    const run = await profiles.resolve({ company: "acme", data });
    assert.equal(await run.secret(name), MARKER);
    const child = await (await loaded(bundleOf())).resolve({ parent: run });
    for (const each of [profiles, profiles.status, run, run.record, child, events]) {
      assert.ok(!allTextOf(each).includes(MARKER));
    }
    assert.ok(allTextOf({ run, held: [await run.secret(name)] }).includes(MARKER));
  });
}

test("of a lookup's error, only the type is told", async () => {
  const integrations = () => Promise.reject(new RangeError(MARKER));
  const run = await (await loaded(lookedUp, { integrations })).resolve({ company: "acme" });
  await assert.rejects(run.secret("key"), refusal(/it threw RangeError$/, IntegrationError));
});

test("a value of the wrong type is not shown", async () => {
  const run = await runOf({ text: encrypted({ pin: MARKER }) });
  await assert.rejects(run.secret("pin"), refusal(/'pin' is not of type integer/));
  await assert.rejects(run.secret("key"), refusal(/has no entry 'key'/));
  await assert.rejects(run.secret("tone"), refusal(/it is in run.data/));
});

test("a file that lost a line, or is another company's, is refused", async () => {
  await assert.rejects(
    (await runOf({ text: TEXT.replace(/^pin:.*\n/m, "") })).secret("key"),
    refusal(/is damaged/),
  );
  const text = encrypted({ key: MARKER, _company: "acme" });
  assert.equal(await (await runOf({ text, company: "acme" })).secret("key"), MARKER);
  await assert.rejects((await runOf({ text, company: "globex" })).secret("key"), refusal(/_company entry/));
  await assert.rejects((await runOf({ text })).secret("key"), refusal(/belongs to no company/));
});

test("a failure is not remembered", async () => {
  const profiles = await loaded(sealed());
  delete process.env.SOPS_AGE_KEY;
  await assert.rejects(profiles.checkSecrets(), refusal(/^1 of 1 .*\n {2}no key here opens main.sops.yaml/));
  process.env.PATH = newFolder();
  await assert.rejects(profiles.checkSecrets(), refusal(/main.sops.yaml: the sops program is not on PATH/));
  process.env = { ...ENVIRONMENT };
  await profiles.checkSecrets();
});

test("a faulty sops shows nothing", async () => {
  for (const script of [
    `echo ${MARKER}`,
    `echo '["${MARKER}"]'`,
    `real "$@"; exit 3`,
    `real "$@"; kill -9 $$`,
  ]) {
    inPlaceOfSops(script);
    await assert.rejects((await runOf()).secret("key"), refusal(/^sops failed on main.sops.yaml/));
  }
});

test("a sops that hangs is ended, with what it started", async (context) => {
  const late = join(newFolder(), "late");
  context.after(() => (limits.seconds = 10));
  limits.seconds = 0.2;
  inPlaceOfSops(`echo ${MARKER}; (sleep 1; touch ${late}) & wait`);
  await assert.rejects((await runOf()).secret("key"), refusal(/did not answer within 0.2 seconds/));
  await sleep(1500);
  assert.throws(() => readFileSync(late), { code: "ENOENT" });
});

test("no more than the limit run at once", async (context) => {
  const turn = join(newFolder(), "turn");
  context.after(() => (limits.atOnce = 16));
  limits.atOnce = 1;
  const calls = inPlaceOfSops(`mkdir ${turn} && sleep 0.1 && real "$@" && rmdir ${turn}`);
  await Promise.all([1, 2, 3].map(async () => (await runOf()).secret("key")));
  assert.equal(calls(), 3);
});

test("a reload decrypts only a changed file, and a run keeps its own", async () => {
  const [calls, path] = [inPlaceOfSops(), saved(sealed())];
  const profiles = await load(path, { reloadEvery: 0 });
  const first = await profiles.resolve();
  await first.secret("key");
  saved(sealed({}, { tone: "warm" }), path);
  assert.deepEqual([(await (await profiles.resolve()).withSecrets()).tone, calls()], ["warm", 1]);
  saved(sealed({ text: encrypted({ key: "new" }) }), path);
  assert.deepEqual([await (await profiles.resolve()).secret("key"), calls()], ["new", 2]);
  assert.equal(await first.secret("key"), MARKER);
});
