/** From a run's data, or a caller's variable, to a template's value. It is a copy, so nothing changes the data. */

import { Fault } from "./failure";
import { Dict, type Entry, type Value } from "./values";

// From here on, a bundle's digest no longer counts a whole fraction as an integer.
const LARGEST_WHOLE = 1e21;
const INDEX = /^(?:0|[1-9]\d{0,9})$/;

export function toValue(given: unknown): Value {
  if (typeof given === "string" || typeof given === "boolean" || typeof given === "bigint") return given;
  if (typeof given === "number") return isWhole(given) ? BigInt(given) : given;
  if (given === null || given === undefined) return null;
  if (Array.isArray(given)) return Array.from(given, toValue);
  if (given instanceof Map) return new Dict([...given].map(toEntry));
  if (isMap(given)) return toDict(given);
  throw new Fault("a variable holds an object that is not JSON, such as a Date; pass text instead");
}

export function isMap(given: unknown): given is Record<string, unknown> {
  if (typeof given !== "object" || given === null) return false;
  const prototype: unknown = Object.getPrototypeOf(given);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function isWhole(number: number): boolean {
  return Number.isInteger(number) && Math.abs(number) < LARGEST_WHOLE;
}

/** JavaScript moves a key such as "10" to the front, and so loses the order. */
function toDict(given: Record<string, unknown>): Dict {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  return new Dict(entries.map(toEntry), entries.length < 2 || !INDEX.test(entries[0]?.[0] ?? ""));
}

function toEntry([key, value]: [unknown, unknown]): Entry {
  return [toValue(key), toValue(value)];
}
