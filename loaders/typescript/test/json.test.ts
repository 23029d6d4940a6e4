import assert from "node:assert/strict";
import { test } from "node:test";

import { canonical, floatText, parseJson } from "#src/json";
import { clone, type Data, exactAt, keysOf, merge, type ValueMap, WholeFloat } from "#src/values";

const parseMap = (text: string) => parseJson(text) as ValueMap;

test("keys of digits keep their place through a merge and a copy", () => {
  const merged = merge(parseMap('{"b":1,"10":2,"2":3}'), parseMap('{"1":4,"a":5,"10":6}'));
  assert.deepEqual(keysOf(clone(merged)), ["b", "10", "2", "1", "a"]);
});

test("__proto__ is a key like any other", () => {
  const merged = clone(merge(parseMap('{"__proto__":{"a":1}}'), parseMap('{"__proto__":{"b":2},"7":0}')));
  assert.equal(JSON.stringify(merged), '{"7":0,"__proto__":{"a":1,"b":2}}');
  assert.equal(Object.getPrototypeOf(merged), Object.prototype);
});

test("an integer past 2^53 is exact", () => {
  const parsed = parseJson('[9007199254740991,-9007199254740993,"9007199254740993"]');
  assert.deepEqual(parsed, [9007199254740991, -9007199254740993n, "9007199254740993"]);
});

test("a copy has a plain number for 2.0, and remembers it until it is changed", () => {
  const data: Data = clone(clone(parseMap('{"a":2.0,"b":2,"c":"2.0,"}')));
  assert.deepEqual(data, { a: 2, b: 2, c: "2.0," });
  assert.deepEqual([exactAt(data, "a"), exactAt(data, "b")], [new WholeFloat(2), 2]);
  data.a = 3;
  assert.equal(exactAt(data, "a"), 3);
});

test("canonical text has Python's numbers, and keys by code point", () => {
  const text = '{"\u{1f600}":[1.0,-0.0,1e+20,1e+21,1.5e-07,0.0001,1000000000000000000001],"\uffff":0}';
  const numbers = "1,0,100000000000000000000,1e+21,1.5e-07,0.0001,1000000000000000000001";
  assert.equal(canonical(parseJson(text)), `{"\uffff":0,"\u{1f600}":[${numbers}]}`);
  assert.deepEqual([2, 1e16, 1e-5].map(floatText), ["2.0", "1e+16", "1e-05"]);
});
