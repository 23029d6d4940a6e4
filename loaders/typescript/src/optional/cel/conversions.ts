/** Conversions and comparisons in which @bufbuild/cel follows JavaScript, and not the Python loader's CEL. */

import { celFunc, CelScalar, celUint } from "@bufbuild/cel";

import { exponentText } from "../../json.js";
import { byCodePoint } from "../../names.js";

const { BOOL, BYTES, DOUBLE, INT, STRING, UINT } = CelScalar;
const UTF_8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const WHOLE = /^[\t-\r ]*([+-]?\d+)[\t-\r ]*$/;
const FRACTION =
  /^[\t-\r ]*([+-]?)((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|0x[\da-f]+|inf(?:inity)?|nan)[\t-\r ]*$/i;

function toWhole(text: string, least: bigint): bigint {
  const digits = WHOLE.exec(text)?.[1];
  const value = digits === undefined ? undefined : BigInt(digits);
  if (value !== undefined && value >= least && value < least + 2n ** 64n) return value;
  throw new Error("cannot convert the string to an integer");
}

function toDouble(text: string): number {
  const [, sign, size] = FRACTION.exec(text) ?? [];
  if (size === undefined) throw new Error("cannot convert the string to a double");
  return (sign === "-" ? -1 : 1) * (/^inf/i.test(size) ? Infinity : Number(size));
}

/** The fewest digits, with an exponent from a million up and below 0.0001. */
function doubleText(value: number): string {
  const size = Math.abs(value);
  if (Number.isNaN(value)) throw new Error("a double that is not a number has no text");
  if (value < 0 || Object.is(value, -0)) return `-${doubleText(size)}`;
  if (size === Infinity) return "inf";
  return size === 0 || (size >= 1e-4 && size < 1e6) ? String(size) : exponentText(size);
}

export const CONVERSIONS = [
  celFunc("int", [STRING], INT, (text) => toWhole(text, -(2n ** 63n))),
  celFunc("uint", [STRING], UINT, (text) => celUint(toWhole(text, 0n))),
  celFunc("double", [STRING], DOUBLE, toDouble),
  celFunc("string", [DOUBLE], STRING, doubleText),
  celFunc("string", [BYTES], STRING, (bytes) => UTF_8.decode(bytes)),
  celFunc("_<_", [STRING, STRING], BOOL, (one, other) => byCodePoint(one, other) < 0),
  celFunc("_<=_", [STRING, STRING], BOOL, (one, other) => byCodePoint(one, other) <= 0),
  celFunc("_>_", [STRING, STRING], BOOL, (one, other) => byCodePoint(one, other) > 0),
  celFunc("_>=_", [STRING, STRING], BOOL, (one, other) => byCodePoint(one, other) >= 0),
];
