/** Laying one step on data. */

import { canonical } from "../json.js";
import type { Path, StoredStep } from "../stored.js";
import {
  entriesOf,
  get,
  isMap,
  mapOf,
  merge,
  put,
  shallowCopy,
  type Value,
  type ValueMap,
} from "../values.js";

export const OPERATIONS = ["unset", "remove", "merge", "set", "append", "splice"];

export type Step = StoredStep & { value: Value };

/** It never fails, and changes neither argument. The same object if it finds nothing to take away. */
export function layStep(data: ValueMap, step: Step): ValueMap {
  const [name, ...rest] = step.path;
  if (name === undefined) return merge(data, step.value as ValueMap);
  if (rest.length === 0) return layMember(data, name, step);
  const member = get(data, name);
  const inner = isMap(member) ? member : {};
  const laid = layStep(inner, { ...step, path: rest });
  return laid === inner ? data : withMember(data, name, laid);
}

export function withMember(holder: ValueMap, name: string, value: Value): ValueMap {
  const copy = shallowCopy(holder);
  put(copy, name, value);
  return copy;
}

function layMember(holder: ValueMap, name: string, step: Step): ValueMap {
  const member = get(holder, name);
  switch (step.op) {
    case "unset":
      return member === undefined ? holder : mapOf(entriesOf(holder).filter(([key]) => key !== name));
    case "merge":
      return merge(holder, { [name]: step.value });
    case "set":
      if (step.at === undefined) return withMember(holder, name, step.value);
      return mapOf(entriesOf(holder).toSpliced(step.at, 0, [name, step.value]));
  }
  const items = Array.isArray(member) ? member : [];
  const laid = layItems(items, step.value as Value[], step);
  return laid === items ? holder : withMember(holder, name, laid);
}

function layItems(items: Value[], operand: Value[], step: Step): Value[] {
  if (step.op === "append") return appended(items, operand, step);
  if (step.op === "remove") return removed(items, operand, step);
  const { at = 0, count = 0 } = step;
  return [...items.slice(0, at), ...operand, ...items.slice(at + count)];
}

function removed(items: Value[], operand: Value[], { key }: Step): Value[] {
  const unwanted = new Set(operand.map((item) => itemIdentity(item, key)));
  const kept = items.filter((item) => !unwanted.has(itemIdentity(item, key)));
  return kept.length === items.length ? items : kept;
}

function appended(below: Value[], operand: Value[], { key, drop }: Step): Value[] {
  const items = [...below];
  const indexes = new Map(items.map((item, index) => [itemIdentity(item, key), index] as const).reverse());
  for (const [position, item] of operand.entries()) {
    const identity = itemIdentity(item, key);
    const index = indexes.get(identity) ?? items.length;
    const old = items[index];
    if (old === undefined) indexes.set(identity, items.push(item) - 1);
    else if (key !== undefined && isMap(old) && isMap(item))
      items[index] = merged(old, item, drop?.[position]);
  }
  return items;
}

function merged(old: ValueMap, item: ValueMap, dropped: readonly Path[] = []): ValueMap {
  const kept = dropped.reduce((left, path) => layStep(left, { op: "unset", path, value: null }), old);
  return merge(kept, item);
}

/** Equal for items that are the same as JSON, where 1 is 1.0 but not true, or that have the same key. */
function itemIdentity(item: Value, key: string | undefined): string {
  const byKey = key !== undefined && isMap(item) ? get(item, key) : undefined;
  return canonical(byKey === undefined ? item : byKey);
}
