/** JSON text, read without the losses of `JSON.parse`, and written as the digest needs it. */

import { byCodePoint } from "./names.js";
import { integer, isMap, mapOf, type Value, WholeFloat } from "./values.js";

// A key of digits, a whole float, or a long integer. It may also match inside a string.
const MAY_BE_LOSSY = /"\d+"\s*:|\d(?:\.0+(?!\d)|[eE]\+?\d+\s*(?:[,\]}]|$))|(?:^|[:,[\s-])\d{16}/;
const TOKEN = /("\d+"\s*:)|"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g;
const NUMBER = /^-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
// Half of a surrogate pair, which no UTF-8 text holds.
const MARK = "\ud800";

/** Throws SyntaxError, which can quote the text. */
export function parseJson(text: string): Value {
  const marked = MAY_BE_LOSSY.test(text) ? text.replace(TOKEN, markIfLossy) : text;
  const value = JSON.parse(marked) as Value;
  return marked.length === text.length ? value : unmarked(value);
}

function markIfLossy(token: string, key?: string, number?: string): string {
  if (key) return `"${MARK}${key.slice(1)}`;
  return number && NUMBER.test(number) && typeof numberOf(number) !== "number" ? `"${MARK}${number}"` : token;
}

function numberOf(text: string): Value {
  if (!/[.eE]/.test(text)) return text.length < 16 ? Number(text) : integer(BigInt(text));
  return Number.isInteger(Number(text)) ? new WholeFloat(Number(text)) : Number(text);
}

function unmarked(value: Value): Value {
  if (typeof value === "string") return isMarked(value) ? numberOf(value.slice(1)) : value;
  if (Array.isArray(value)) return value.map(unmarked);
  if (!isMap(value)) return value;
  return mapOf(
    Object.entries(value).map(([key, item]) => [isMarked(key) ? key.slice(1) : key, unmarked(item)]),
  );
}

function isMarked(text: string): boolean {
  return text.startsWith(MARK) && /^-?\d/.test(text.slice(1));
}

/** Sorted by code point, without white space, and with 1.0 as 1. */
export function canonical(value: Value): string {
  if (value instanceof WholeFloat) return wholeText(value.value);
  if (typeof value === "number") return Number.isInteger(value) ? wholeText(value) : floatText(value);
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (!isMap(value)) return JSON.stringify(value);
  const members = Object.entries(value).sort(([one], [other]) => byCodePoint(one, other));
  return `{${members.map(([key, item]) => `${JSON.stringify(key)}:${canonical(item)}`).join(",")}}`;
}

function wholeText(value: number): string {
  return Math.abs(value) < 1e21 ? String(BigInt(value)) : floatText(value);
}

/** As Python writes a float: 2.0, 0.1, 1.5e-07, 1e+16. */
export function floatText(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e16)) return exponentText(value);
  return Number.isInteger(value) ? `${Object.is(value, -0) ? "-" : ""}${value}.0` : String(value);
}

/** With an exponent of two digits or more. */
export function exponentText(value: number): string {
  return value.toExponential().replace(/(?<=[+-])\d$/, "0$&");
}
