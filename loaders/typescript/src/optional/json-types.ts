/** Whether a value from outside the bundle has the type that its parameter declares. */

import { ComputedError, quoted } from "../errors.js";
import { exactAt, integer, isMap, keysOf, kindOf, mapOf, type Value, WholeFloat } from "../values.js";

/** Its message names only types. */
export class Misfit extends Error {}

function typeName(value: Value): string {
  if (value === null) return "null";
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return "integer";
  return value instanceof WholeFloat ? "number" : Array.isArray(value) ? "array" : typeof value;
}

/** Whether JSON Schema would accept the value for `type: types`. No types accept anything. */
export function hasType(value: Value, types: readonly string[]): boolean {
  const name = typeName(value);
  if (types.length === 0 || types.includes(name)) return true;
  return name === "integer"
    ? types.includes("number")
    : value instanceof WholeFloat && types.includes("integer");
}

/** A copy made of JSON types, in which a number past 2^53 is a float. Throws Misfit if there is none. */
export function asJson(value: unknown): Value {
  try {
    return copyOf(value);
  } catch (error) {
    throw error instanceof RangeError ? new Misfit("a value that is nested too deeply") : error;
  }
}

function copyOf(value: unknown): Value {
  if (value === null || typeof value === "boolean" || typeof value === "string") return value;
  if (value instanceof WholeFloat) return value;
  if (typeof value === "bigint") return integer(value);
  if (typeof value === "number") return finite(value);
  if (Array.isArray(value)) return Array.from(value, (_, index) => copyOf(exactAt(value, index)));
  if (!isMap(value)) throw new Misfit(`a value of type ${kindOf(value)}, which is not JSON`);
  const present = keysOf(value).filter((key) => value[key] !== undefined);
  return mapOf(present.map((key) => [key, copyOf(exactAt(value, key))]));
}

function finite(value: number): Value {
  if (!Number.isFinite(value)) throw new Misfit("a number that is not finite");
  return Number.isInteger(value) && !Number.isSafeInteger(value) ? new WholeFloat(value) : value;
}

/** A run-time value as its parameter declares it. Throws Misfit. */
export function conform(given: unknown, types: readonly string[]): Value {
  const value = asJson(given);
  if (!hasType(value, types))
    throw new Misfit(`a value of type ${typeName(value)}, not ${types.join(" or ")}`);
  const isWhole = value instanceof WholeFloat && types.length > 0 && !types.includes("number");
  return isWhole ? integer(BigInt(value.value)) : value;
}

export function conformComputed(name: string, value: unknown, types: readonly string[]): Value {
  try {
    return conform(value, types);
  } catch (error) {
    throw error instanceof Misfit
      ? new ComputedError(`computing ${quoted(name)} gave ${error.message}`)
      : error;
  }
}
