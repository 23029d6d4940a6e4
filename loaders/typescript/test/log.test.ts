import assert from "node:assert/strict";
import { appendFileSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { DataError, JsonLinesLog } from "#src/index";

import { bundleOf, loaded, newFolder } from "./helpers.js";

const linesOf = (path: string) => readFileSync(path, "utf8").trimEnd().split("\n");

test("the log makes its folder, follows rotation, and loses only a torn line", async () => {
  const path = join(newFolder(), "logs", "runs.jsonl");
  const profiles = await loaded(bundleOf(), { onEvent: new JsonLinesLog(path) });
  const run = await profiles.resolve();
  renameSync(path, `${path}.1`);
  appendFileSync(path, '{"eve');
  const outcome = await profiles.report(run.id, { solved: true, cost: 0.5 });
  assert.deepEqual(outcome.metrics, { solved: 1, cost: 0.5 });
  assert.deepEqual(linesOf(`${path}.1`), [JSON.stringify(run.record)]);
  assert.deepEqual(linesOf(path), ['{"eve', JSON.stringify(outcome)]);
});

test("an outcome is finite numbers for a run's id", async () => {
  const profiles = await loaded(bundleOf());
  for (const cost of [NaN, Infinity, "1", null]) {
    await assert.rejects(profiles.report("id", { cost } as never), DataError);
  }
  await assert.rejects(profiles.report((await profiles.resolve()) as never), /takes run.id, not Run/);
});

test("a sink that fails is logged, and the run goes on", async () => {
  const logged: string[] = [];
  const onEvent = () => Promise.reject(new Error("full"));
  const profiles = await loaded(bundleOf(), { onEvent, logger: { error: (text) => logged.push(text) } });
  const run = await profiles.resolve();
  assert.deepEqual(logged, [`onEvent failed, and the run event of run ${run.id} is lost: Error: full`]);
});
