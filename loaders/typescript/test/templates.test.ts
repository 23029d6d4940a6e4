// tests/loader/typescript holds Jinja against the Python loader.

import assert from "node:assert/strict";
import { test } from "node:test";

import { DataError, type ProfileError, TemplateError } from "#src/index";
import { clone, type Data } from "#src/values";

import { bundleOf, loaded, readJson } from "./helpers.js";

interface Case {
  name: string;
  syntax: string;
  templates: Data;
  data?: Data;
  keywords?: Data;
  expect: Data;
}

async function runOf(templates: Data, syntax = "jinja", data: Data = {}) {
  const specs = Object.keys(templates).map((name) => [name, { template: syntax, locked: true }] as const);
  const parameters = { ...Object.fromEntries(specs), key: { secret: true } };
  const bundle = bundleOf({ params: { ...templates, ...data }, secrets: { key: "file" } }, { parameters });
  return (await loaded(bundle, { secrets: { key: "hidden" } })).resolve();
}

const VECTORS = readJson("loaders/vectors.json") as { templates: Case[] };

for (const each of VECTORS.templates) {
  test(`the vector "${each.name}"`, async () => {
    const run = await runOf(each.templates, each.syntax, each.data);
    const render = () => run.render<unknown>("t", clone(each.keywords ?? {}));
    if (each.expect.error) assert.throws(render, (error: ProfileError) => error.name === each.expect.error);
    else assert.deepEqual(render(), each.expect.value);
  });
}

test("a failure names the innermost template and its line", async () => {
  const run = await runOf({
    outer: "{{ tasks.a[0] }}",
    tasks: { a: ["1\n{% if true %}\n{{ lost }}{% endif %}"] },
  });
  assert.throws(() => run.render("outer"), new TemplateError("line 3 of 'tasks.a[0]': 'lost' is undefined"));
});

test("only a template that has a value can be filled in, and only with a plain object", async () => {
  const run = await runOf({ t: "x" }, "braces", { plain: "y" });
  assert.throws(() => run.render("plain"), /'plain' is not a template/);
  assert.throws(() => run.render("t", ["x"]), DataError);
  delete run.data.t;
  assert.throws(() => run.render("t"), /no value for 't'/);
});

test("no secret, and nothing of JavaScript's, is in reach", async () => {
  const probes = [
    "key",
    "process",
    "constructor",
    "a.constructor",
    "a.__proto__",
    "'x'.constructor",
    "range.call",
  ];
  const run = await runOf({
    t: probes.map((probe) => `{{ ${probe} is defined }}`).join(""),
    whole: "{{ run }}",
  });
  assert.equal(await run.secret("key"), "hidden");
  assert.equal(run.render("t", { a: {} }), "False".repeat(probes.length));
  assert.throws(() => run.render("whole", { run }), /holds a Run, which is not JSON/);
});

test("a template changes neither the data nor a variable", async () => {
  const text = "{% do own.append(2) %}{% do given.update(b=2) %}{{ own }} {{ given }}";
  const [run, given] = [await runOf({ t: text }, "jinja", { own: [1] }), { a: 1 }];
  assert.equal(run.render("t", { given }), "[1, 2] {'a': 1, 'b': 2}");
  assert.deepEqual([run.data.own, given], [[1], { a: 1 }]);
});

test("an undefined variable is not given, and one that holds itself is refused", async () => {
  const [run, circle] = [await runOf({ t: "{{ n }}" }, "jinja", { n: 1 }), {} as Data];
  assert.equal(run.render("t", { n: undefined, t: undefined }), "1");
  assert.throws(() => run.render("t", { n: Object.assign(circle, { circle }) }), TemplateError);
});
