// What only JavaScript can get wrong. The vectors and tests/loader/typescript have the rest.

import assert from "node:assert/strict";
import { test } from "node:test";

import { ComputedError, DataError } from "#src/index";

import { bundleOf, loaded } from "./helpers.js";

test("a run's data is its own", async () => {
  const [profiles, given] = [await loaded(bundleOf({ params: { a: { b: [1] } } })), { c: [1] }];
  const { data } = await profiles.resolve({ data: given });
  for (const list of [(data.a as { b: number[] }).b, data.c as number[]]) list.push(2);
  assert.deepEqual([(await profiles.resolve()).data, given], [{ a: { b: [1] } }, { c: [1] }]);
});

test("__proto__ is a key like any other", async () => {
  const odd = () => JSON.parse('{"__proto__": {"isAdmin": true}}') as object;
  for (const [params, data] of [
    [odd(), {}],
    [{}, odd()],
  ]) {
    const run = await (await loaded(bundleOf({ params }))).resolve({ data });
    for (const each of [run.data, await run.withSecrets()]) {
      assert.deepEqual([Object.keys(each), each.isAdmin], [["__proto__"], undefined]);
    }
  }
});

test("arguments that JavaScript would bend are refused", async () => {
  const [profiles, circle] = [await loaded(bundleOf()), {}];
  for (const options of [
    { user: 2 ** 53 },
    { company: 1.5 },
    { user: {} },
    { now: new Date(NaN) },
    { now: "March 1" },
    { now: 0 },
    { data: new Map([["a", 1]]) },
    { context: [] },
    { data: Object.assign(circle, { circle }) },
    { parent: structuredClone(await profiles.resolve()) },
  ]) {
    await assert.rejects(profiles.resolve(options as object), DataError);
  }
});

test("an undefined member is absent", async () => {
  const profiles = await loaded(bundleOf({ params: { a: 1 } }));
  const run = await profiles.resolve(undefined, { data: { a: undefined }, user: undefined });
  assert.deepEqual([run.data, run.record.overridden], [{ a: 1 }, []]);
});

test("a function may be async, and must give JSON", async () => {
  const bundle = bundleOf({ computed: [{ name: "a", function: "f", args: { n: 1 } }] });
  const resolve = async (f: () => unknown) => (await loaded(bundle, { functions: { f } })).resolve();
  assert.deepEqual((await resolve(() => Promise.resolve([1]))).data, { a: [1] });
  for (const result of [undefined, NaN, new Date(), new Map(), [undefined]]) {
    await assert.rejects(
      resolve(() => result),
      ComputedError,
    );
  }
});
