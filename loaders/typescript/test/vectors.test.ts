/** What is frozen. If one of these fails, mend the loader; never make the file again. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";

import { digestOf } from "#src/format";
import { type LoadOptions, ProfileError, type Profiles, type ResolveOptions } from "#src/index";
import { canonical, parseJson } from "#src/json";
import { assign, draw, isIn } from "#src/optional/shares";
import { layStep, type Step } from "#src/optional/steps";
import { clone, type Data, type ValueMap } from "#src/values";

import { jsonText, loaded, PROJECT, readJson } from "./helpers.js";

type Given = ResolveOptions & { profile?: string };

interface RunCase {
  name: string;
  given: Given;
  bundle?: string;
  parent?: Given;
  parent_data?: object;
  expect: Data;
}

interface StepsCase {
  name: string;
  data: ValueMap;
  steps: Step[];
  expect: ValueMap;
}

type Group = { bundle: object; cases: RunCase[] } & Record<string, object>;

interface Vectors {
  draws: { experiment: string; arm: string; unit: string; bits: number }[];
  assignments: {
    name: string;
    experiment: string;
    shares: Record<string, number>;
    units: Record<string, string>;
  }[];
  bundle: object;
  selection: RunCase[];
  merging: RunCase[];
  steps: StepsCase[];
  format_2: Group & { steps: StepsCase[] };
  digests: { name: string; json: string; sha256: string }[];
  run_time: Group & { available: { given: Given; expect: string[] }[] };
  nested: Group;
  taking_part: Group;
  targeting: Group & { shares: { overlay: string; share: number; units: Record<string, boolean> }[] };
}

const VECTORS = readJson("loaders/vectors.json") as Vectors;

const APPLICATION: LoadOptions = {
  functions: { double: (_scope, { of }: { of: number }) => 2 * of },
  integrations: (_company, integration, field, id) => `${id} ${integration} ${field}`,
};

process.env.SOPS_AGE_KEY_FILE = join(PROJECT, "examples/THROWAWAY-age-key.txt");

function resolve(profiles: Profiles, { profile, ...options }: Given) {
  return profiles.resolve(profile, clone(options));
}

async function outcome(profiles: Profiles, { given, parent, parent_data, expect }: RunCase): Promise<Data> {
  const above = parent || parent_data ? await resolve(profiles, parent ?? {}) : null;
  if (above && parent_data) above.data = clone(parent_data);
  try {
    const run = await resolve(profiles, { ...given, parent: above });
    return { ...run.record, data: run.data, with_secrets: expect.with_secrets && (await run.withSecrets()) };
  } catch (error) {
    if (error instanceof ProfileError) return { error: error.name };
    throw error;
  }
}

function checkRuns(group: Group, { inOrder = false } = {}): void {
  for (const each of group.cases) {
    test(each.name, async () => {
      const found = await outcome(await loaded(group[each.bundle ?? "bundle"] as object, APPLICATION), each);
      const picked = Object.fromEntries(
        Object.keys(each.expect).map((key) => [key, key in found ? found[key] : found]),
      );
      assert.deepEqual(picked, clone(each.expect));
      if (inOrder) assert.equal(jsonText(picked), jsonText(clone(each.expect)));
    });
  }
}

function byUnit<T>(units: Record<string, T>, answer: (unit: string) => T): Record<string, T> {
  return Object.fromEntries(Object.keys(units).map((unit) => [unit, answer(unit)]));
}

test("draws", () => {
  for (const { experiment, arm, unit, bits } of VECTORS.draws) {
    assert.equal(draw(experiment, arm, unit), (bits + 0.5) / 2 ** 52);
  }
});

test("assignments", () => {
  for (const { experiment, shares, units } of VECTORS.assignments) {
    const arms = new Map(Object.entries(clone(shares)));
    assert.deepEqual(
      byUnit(units, (unit) => assign(experiment, arms, unit)),
      units,
    );
  }
});

test("shares", () => {
  for (const { overlay, share, units } of clone(VECTORS.targeting.shares)) {
    assert.deepEqual(
      byUnit(units, (unit) => isIn(overlay, share, unit)),
      units,
    );
  }
});

describe("steps", () => {
  for (const each of VECTORS.steps) {
    test(each.name, () => {
      const before = jsonText(each);
      assert.deepEqual(each.steps.reduce(layStep, each.data), each.expect);
      assert.equal(jsonText(each), before);
    });
  }
  for (const { name, data, steps, expect } of VECTORS.format_2.steps) {
    test(name, () => assert.equal(jsonText(steps.reduce(layStep, data)), jsonText(expect)));
  }
});

describe("selection", () => checkRuns({ bundle: VECTORS.bundle, cases: VECTORS.selection }));
describe("merging", () => checkRuns({ bundle: VECTORS.bundle, cases: VECTORS.merging }));
describe("format 2", () => checkRuns(VECTORS.format_2, { inOrder: true }));
describe("nested", () => checkRuns(VECTORS.nested));
describe("taking part", () => checkRuns(VECTORS.taking_part));
describe("targeting", () => checkRuns(VECTORS.targeting));
describe("run time", () => checkRuns(VECTORS.run_time));

test("available", async () => {
  const profiles = await loaded(VECTORS.run_time.bundle);
  for (const { given, expect } of VECTORS.run_time.available) {
    assert.deepEqual(
      profiles.available(given).map(({ slug }) => slug),
      expect,
    );
  }
});

for (const { name, json, sha256 } of VECTORS.digests) {
  test(`the digest of ${name}`, () => assert.equal(digestOf(canonical(parseJson(json))), `sha256:${sha256}`));
}
