/** Equality, order and membership, as in Python. */

import { byCodePoint } from "../../../names.js";
import { Unsupported } from "../failure.js";
import {
  asNumber,
  asText,
  Dict,
  itemsOf,
  NO_ELSE,
  Tuple,
  Undefined,
  unfit,
  type Value,
  View,
} from "../values.js";
import { table } from "./calls.js";

type Comparison = (left: Value, right: Value) => boolean;

export const COMPARISONS = table<Comparison>({
  "==": areEqual,
  "!=": (left, right) => !areEqual(left, right),
  "<": (left, right) => order(left, right) < 0,
  "<=": (left, right) => order(left, right) <= 0,
  ">": (left, right) => order(left, right) > 0,
  ">=": (left, right) => order(left, right) >= 0,
  in: (item, holder) => contains(holder, item),
  "not in": (item, holder) => !contains(holder, item),
});

export function areEqual(left: Value, right: Value): boolean {
  for (const side of [left, right]) {
    if (side instanceof Undefined && side !== NO_ELSE) throw side.fault();
    if (side instanceof View) throw new Unsupported(`comparing a ${side.type}`, "put `| list` after it");
  }
  if (left instanceof Dict && right instanceof Dict) return areEqualMaps(left, right);
  if (areSequences(left, right)) return firstDifference(itemsOf(left), itemsOf(right)) === undefined;
  const [one, other] = [asNumber(left), asNumber(right)];
  if (one !== undefined && other !== undefined) return one <= other && one >= other;
  return (asText(left) ?? left) === (asText(right) ?? right);
}

export function areSequences(left: Value, right: Value): boolean {
  return (Array.isArray(left) && Array.isArray(right)) || (left instanceof Tuple && right instanceof Tuple);
}

function areEqualMaps(left: Dict, right: Dict): boolean {
  const isShared = ([key, value]: readonly [Value, Value]) => {
    const other = right.get(key);
    return other !== undefined && areEqual(value, other);
  };
  return left.size === right.size && left.entries().every(isShared);
}

function firstDifference(left: readonly Value[], right: readonly Value[]): number | undefined {
  const shared = Math.min(left.length, right.length);
  const index = left.findIndex((item, at) => at < shared && !areEqual(item, right[at] ?? null));
  return index >= 0 ? index : left.length === right.length ? undefined : shared;
}

/** Below zero if `left` comes first. */
export function order(left: Value, right: Value): number {
  const [one, other] = [asNumber(left), asNumber(right)];
  if (one !== undefined && other !== undefined)
    return one < other ? -1 : one > other ? 1 : one >= other ? 0 : NaN;
  if (areSequences(left, right)) return orderOfItems(itemsOf(left), itemsOf(right));
  const [oneText, otherText] = [asText(left), asText(right)];
  if (oneText === undefined || otherText === undefined) throw unfit("comparing", left, right);
  return byCodePoint(oneText, otherText);
}

function orderOfItems(left: readonly Value[], right: readonly Value[]): number {
  const index = firstDifference(left, right) ?? left.length;
  const [one, other] = [left[index], right[index]];
  return one === undefined || other === undefined ? left.length - right.length : order(one, other);
}

function contains(holder: Value, item: Value): boolean {
  if (holder instanceof Dict) return holder.get(item) !== undefined;
  const [text, part] = [asText(holder), asText(item)];
  if (text === undefined) return itemsOf(holder).some((each) => areEqual(each, item));
  if (part === undefined) throw unfit("`in`", item, holder);
  return text.includes(part);
}
