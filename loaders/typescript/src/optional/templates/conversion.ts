/** From a run's data, or a caller's variable, to a template's value. It is a copy, so the data stays as it is. */

import { exactAt, isMap, keysOf, kindOf, WholeFloat } from "../../values.js";
import { Fault } from "./failure.js";
import { Dict, type Entry, type Value } from "./values.js";

export function toValue(given: unknown): Value {
  if (typeof given === "string" || typeof given === "boolean" || typeof given === "bigint") return given;
  if (typeof given === "number") return Number.isSafeInteger(given) ? BigInt(given) : given;
  if (given instanceof WholeFloat) return given.value;
  if (given === null || given === undefined) return null;
  if (Array.isArray(given)) return Array.from(given, (_, index) => toValue(exactAt(given, index)));
  if (!isMap(given)) throw new Fault(`a variable holds a ${kindOf(given)}, which is not JSON`);
  const keys = keysOf(given).filter((key) => given[key] !== undefined);
  return new Dict(keys.map((key): Entry => [key, toValue(exactAt(given, key))]));
}
