/** Values on their way into an expression, and out of it. */

import { type CelInput, type CelValue, isCelList, isCelMap, isCelUint } from "@bufbuild/cel";

import { byCodePoint } from "../../names.js";
import type { Path, Shape } from "../../stored.js";
import { entriesOf, exactAt, get, integer, isMap, mapOf, type Value, WholeFloat } from "../../values.js";
import { asJson, Misfit } from "../json-types.js";

const MAX_DEPTH = 64;

/** Undefined if CEL cannot hold it. */
export function readable(given: unknown, shape: Shape = {}): { value: Value; input: CelInput } | undefined {
  try {
    const value = asJson(given);
    return { value, input: toInput(value, shape, 1) };
  } catch (error) {
    if (error instanceof Misfit) return undefined;
    throw error;
  }
}

function toInput(value: Value, shape: Shape, depth: number): CelInput {
  if (typeof value === "string") return wellFormed(value);
  if (value === null || typeof value === "boolean") return value;
  if (typeof value !== "object" || value instanceof WholeFloat) return toNumber(value, shape.types ?? []);
  if (depth > MAX_DEPTH) throw new Misfit("a value that is nested too deeply");
  if (Array.isArray(value)) return value.map((item) => toInput(item, shape.items ?? {}, depth + 1));
  const shapeAt = (key: string) => get(shape.properties, key) ?? shape.others ?? {};
  return new Map(
    entriesOf(value).map(([key, item]) => [wellFormed(key), toInput(item, shapeAt(key), depth + 1)]),
  );
}

function wellFormed(text: string): string {
  if (/\p{Surrogate}/u.test(text)) throw new Misfit("text with half of a surrogate pair");
  return text;
}

/** CEL has no int × double, so a `number` is a double even where it was written as 5. */
function toNumber(given: number | bigint | WholeFloat, types: readonly string[]): number | bigint {
  const value = given instanceof WholeFloat ? given.value : given;
  const isInt = given instanceof WholeFloat ? types.includes("integer") : Number.isInteger(Number(value));
  if (!isInt || types.includes("number")) return Number(value);
  if (BigInt.asIntN(64, BigInt(value)) !== BigInt(value)) throw new Misfit("an integer past 64 bits");
  return BigInt(value);
}

/** Throws Misfit for what is not JSON. */
export function fromResult(value: CelValue): Value {
  if (typeof value === "number") return Number.isInteger(value) ? new WholeFloat(value) : value;
  if (typeof value === "bigint") return integer(value);
  if (typeof value !== "object" || value === null) return value;
  if (isCelUint(value)) return integer(value.value);
  if (isCelList(value)) return Array.from(value, fromResult);
  if (isCelMap(value)) return sortedMap(Array.from(value, ([key, item]) => [textKey(key), fromResult(item)]));
  throw new Misfit("bytes, a time or a type, which is not JSON");
}

/** CEL gives its maps no order, so every loader sorts them. */
function sortedMap(entries: [string, Value][]): Value {
  return mapOf(entries.sort(([one], [other]) => byCodePoint(one, other)));
}

function textKey(key: unknown): string {
  if (typeof key !== "string") throw new Misfit("a map whose keys are not strings");
  return key;
}

/** The parts of a value that the paths reach, so that the rest costs nothing. */
export function only(value: unknown, paths: readonly Path[]): unknown {
  if (!isMap(value) || paths.some((path) => path.length === 0)) return value;
  const below = (key: string) => paths.filter(([first]) => first === key).map((path) => path.slice(1));
  const keys = [...new Set(paths.flatMap((path) => path.slice(0, 1)))];
  return mapOf(keys.map((key) => [key, only(exactAt(value, key), below(key))]));
}

/** With one byte an item, a lower bound on a value's length as JSON. */
export function sizeOf(value: Value | undefined, itemBytes = 1): number {
  if (typeof value === "string") return Buffer.byteLength(value);
  const parts = Array.isArray(value) ? value : isMap(value) ? Object.entries(value).flat() : [];
  return parts.reduce<number>((sum, part) => sum + itemBytes + sizeOf(part, itemBytes), 1);
}
