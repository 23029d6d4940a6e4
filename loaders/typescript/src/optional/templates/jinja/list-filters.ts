/** Jinja's filters of lists and maps. */

import { ITEM, joined, paid, pay } from "../costs.js";
import { Fault } from "../failure.js";
import { toText } from "../printing.js";
import { lengthOf } from "../text.js";
import { asText, Dict, identityOf, isTrue, itemsOf, Markup, Tuple, Undefined, unfit } from "../values.js";
import { type Value, wholeNumber } from "../values.js";
import { type Operation, plain, REQUIRED, taking } from "./calls.js";
import { areEqual, order } from "./comparing.js";
import { member, slice } from "./members.js";
import { pairsOf } from "./methods.js";
import { operate } from "./operators.js";

type Key = (item: Value) => Value;

const BY_ATTRIBUTE = { case_sensitive: false, attribute: null };

/** `attribute` is a dotted path, in which digits are an index; or null for the item itself. */
export function getter(attribute: Value, fallback: Value = null): Key {
  const parts = asText(attribute)?.split(".") ?? (attribute === null ? [] : [attribute]);
  const steps = parts.map((part) => (typeof part === "string" && /^\d+$/.test(part) ? BigInt(part) : part));
  const below = (owner: Value, step: Value) => {
    const value = member(owner, step);
    return value instanceof Undefined && fallback !== null ? fallback : value;
  };
  return (item) => steps.reduce(below, item);
}

function sortKey(attribute: Value, heedsCase: Value, fallback: Value = null): Key {
  const get = getter(attribute, fallback);
  return (item) => {
    const value = get(item);
    return isTrue(heedsCase) ? value : (asText(value)?.toLowerCase() ?? value);
  };
}

function sorted(items: readonly Value[], key: Key, isReversed = false): Value[] {
  const keyed = items.map((item) => ({ item, key: key(item) }));
  return keyed
    .sort((one, other) => order(one.key, other.key) * (isReversed ? -1 : 1))
    .map(({ item }) => item);
}

function orUndefined(item: Value | undefined): Value {
  return item === undefined ? new Undefined("an item of an empty list") : item;
}

function extreme(sign: number): Operation {
  return taking(BY_ATTRIBUTE, (subject: Value, given) => {
    const [items, key] = [itemsOf(subject), sortKey(given.attribute, given.case_sensitive)];
    const better = (best: Value, item: Value) => (order(key(item), key(best)) * sign > 0 ? item : best);
    return orUndefined(items.length ? items.reduce(better) : undefined);
  });
}

function groupBy(items: readonly Value[], key: Key, shown: Key): Tuple[] {
  const groups: [Value, ...Value[]][] = [];
  for (const item of sorted(items, key)) {
    const last = groups.at(-1);
    if (last && areEqual(key(last[0]), key(item))) last.push(item);
    else groups.push([item]);
  }
  return groups.map((group) => new Tuple([shown(group[0]), group], ["grouper", "list"]));
}

function positive(count: Value): number {
  if (wholeNumber(count) < 1) throw new Fault("the number of parts must be 1 or more");
  pay(ITEM * wholeNumber(count));
  return wholeNumber(count);
}

function filledUp(row: Value[], length: number, filler: Value): Value[] {
  return filler === null ? row : [...row, ...Array<Value>(length - row.length).fill(filler)];
}

function batch(items: readonly Value[], size: number, filler: Value): Value[] {
  const row = (index: number) => filledUp(items.slice(index * size, (index + 1) * size), size, filler);
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) => row(index));
}

function columns(items: readonly Value[], count: number, filler: Value): Value[] {
  const size = Math.floor(items.length / count);
  const start = (index: number) => index * size + Math.min(index, items.length % count);
  const column = (index: number) => filledUp(items.slice(start(index), start(index + 1)), size + 1, filler);
  return Array.from({ length: count }, (_, index) => column(index));
}

function asMap(subject: Value, filter: string): Dict {
  if (!(subject instanceof Dict)) throw unfit(`\`${filter}\``, subject);
  return subject;
}

function sortMap(map: Dict, by: Value, heedsCase: Value, isReversed: boolean): Value[] {
  if (by !== "key" && by !== "value") throw unfit("`dictsort`", map, by);
  return sorted(pairsOf(map), sortKey(by === "key" ? 0n : 1n, heedsCase), isReversed);
}

const length = plain((subject: Value) => {
  if (subject instanceof Dict) return BigInt(subject.size);
  const text = asText(subject);
  return BigInt(text === undefined ? itemsOf(subject).length : lengthOf(text));
});
const first = plain((subject: Value) => orUndefined(itemsOf(subject)[0]));

export const LIST_FILTERS: Record<string, Operation> = {
  length,
  count: length,
  first,
  random: first,
  last: plain((subject) => {
    return subject instanceof Markup ? member(subject, -1n) : orUndefined(itemsOf(subject).at(-1));
  }),
  list: plain((subject) => [...itemsOf(subject)]),
  items: plain((subject) => (subject instanceof Undefined ? [] : pairsOf(asMap(subject, "items")))),
  reverse: plain((subject) => {
    return asText(subject) === undefined ? itemsOf(subject).toReversed() : slice(subject, [null, null, -1n]);
  }),
  join: taking({ d: "", attribute: null }, (subject, { d, attribute }) => {
    return joined(itemsOf(subject).map(getter(attribute)).map(toText).map(paid), toText(d));
  }),
  sum: taking({ attribute: null, start: 0n }, (subject, { attribute, start }) => {
    if (asText(start) !== undefined) throw unfit("`sum`", subject, start);
    const terms = itemsOf(subject).map(getter(attribute));
    return terms.reduce((sum, term) => operate("+", sum, term), start);
  }),
  min: extreme(-1),
  max: extreme(1),
  unique: taking(BY_ATTRIBUTE, (subject, given) => {
    const [key, seen] = [sortKey(given.attribute, given.case_sensitive), new Set()];
    return itemsOf(subject).filter((item) => seen.size < seen.add(identityOf(key(item))).size);
  }),
  sort: taking({ reverse: false, ...BY_ATTRIBUTE }, (subject, given) => {
    const attributes = asText(given.attribute)?.split(",") ?? [given.attribute];
    const keys = attributes.map((attribute) => sortKey(attribute, given.case_sensitive));
    return sorted(itemsOf(subject), (item) => keys.map((key) => key(item)), isTrue(given.reverse));
  }),
  dictsort: taking({ case_sensitive: false, by: "key", reverse: false }, (subject, given) => {
    return sortMap(asMap(subject, "dictsort"), given.by, given.case_sensitive, isTrue(given.reverse));
  }),
  groupby: taking({ attribute: REQUIRED, default: null, case_sensitive: false }, (subject, given) => {
    const key = sortKey(given.attribute, given.case_sensitive, given.default);
    return groupBy(itemsOf(subject), key, getter(given.attribute, given.default));
  }),
  batch: taking({ linecount: REQUIRED, fill_with: null }, (subject, given) => {
    return batch(itemsOf(subject), positive(given.linecount), given.fill_with);
  }),
  slice: taking({ slices: REQUIRED, fill_with: null }, (subject, given) => {
    return columns(itemsOf(subject), positive(given.slices), given.fill_with);
  }),
};
