/** What format 2 adds to the way that values are stored: steps, and the order of maps. */

import { arranged, type Contents, found } from "../contents.js";
import type { Ordered, StoredStep } from "../stored.js";
import { entriesOf, get, mapOf, type Value, type ValueMap } from "../values.js";
import { layStep, OPERATIONS, type Step, withMember } from "./steps.js";

export function readStep(stored: StoredStep, contents: Contents): Step {
  if (!OPERATIONS.includes(stored.op)) throw new TypeError("an unknown operation");
  const value = stored.long === undefined ? (stored.value ?? null) : contents.longValue(stored.long);
  return { ...stored, path: [...stored.path], value: arranged(value, stored) };
}

export function laySteps(base: ValueMap, steps: readonly StoredStep[], contents: Contents): ValueMap {
  return steps.reduce((laid, step) => layStep(laid, readStep(step, contents)), base);
}

export function inOrder(value: Value, order: Required<Ordered>["order"]): Value {
  return order.reduce((whole, [path, keys]) => reordered(whole, path, keys), value);
}

function reordered(value: Value, [step, ...rest]: (string | number)[], keys: string[]): Value {
  if (Array.isArray(value))
    return value.with(Number(step), reordered(found(value[Number(step)]), rest, keys));
  const map = value as ValueMap;
  if (step !== undefined)
    return withMember(map, String(step), reordered(found(get(map, String(step))), rest, keys));
  const named = new Set(keys);
  const others = entriesOf(map).filter(([key]) => !named.has(key));
  return mapOf([...others, ...keys.map((key) => [key, found(get(map, key))] as const)]);
}
