/** The methods of lists and maps, and how any method is found. */

import { pay, STEP } from "../costs.js";
import { Fault, Unsupported } from "../failure.js";
import { Dict, itemsOf, Markup, Tuple, unfit, type Value, View, wholeNumber } from "../values.js";
import { Callable, type Given, type Operation, plain, REQUIRED, table, taking } from "./calls.js";
import { areEqual } from "./comparing.js";
import { TEXT_METHODS } from "./text-methods.js";
import { weigh, weighArguments } from "./weight.js";

// These do not look inside their subject.
const FREE = new Set(["get", "items", "keys", "values", "append", "update", "extend", "setdefault", "pop"]);

export function methodOf(owner: Value, name: string): Callable | undefined {
  if (typeof owner === "string") return bound(owner, name, TEXT_METHODS);
  if (Array.isArray(owner)) return bound(owner, name, LIST_METHODS);
  if (owner instanceof Dict) return bound(owner, name, MAP_METHODS);
  if (owner instanceof Tuple) return bound(owner, name, SEARCHES);
  if (owner instanceof Markup) throw new Unsupported("a method of escaped text", "join it with `~ ''` first");
  return undefined;
}

function bound<T extends Value>(owner: T, name: string, methods: ReadonlyMap<string, Operation<T>>) {
  const method = methods.get(name);
  if (!method) return undefined;
  return new Callable((given) => {
    pay(STEP);
    weighArguments(given);
    if (!FREE.has(name)) weigh(owner);
    return method(owner, given);
  });
}

function found<T>(value: T | undefined): T {
  if (value === undefined) throw new Fault("there is no such item");
  return value;
}

/** For a method that changes its subject, and gives None. */
function changing<T>(change: Operation<T>): Operation<T> {
  return (subject, given) => {
    change(subject, given);
    return null;
  };
}

const SEARCHES = table<Operation>({
  count: taking({ item: REQUIRED }, (all: Value, { item }) => {
    return BigInt(itemsOf(all).filter((each) => areEqual(each, item)).length);
  }),
  index: taking({ item: REQUIRED }, (all: Value, { item }) => {
    const index = itemsOf(all).findIndex((each) => areEqual(each, item));
    return BigInt(found(index < 0 ? undefined : index));
  }),
});

const LIST_METHODS = table<Operation<Value[]>>({
  ...Object.fromEntries(SEARCHES),
  append: changing(taking({ item: REQUIRED }, (list: Value[], { item }) => list.push(item))),
  extend: changing(taking({ items: REQUIRED }, (list: Value[], { items }) => extend(list, itemsOf(items)))),
  insert: changing(
    taking({ at: REQUIRED, item: REQUIRED }, (list: Value[], { at, item }) =>
      list.splice(wholeNumber(at), 0, item),
    ),
  ),
  pop: taking({ at: -1n }, (list: Value[], { at }) => {
    const item = found(list.at(wholeNumber(at)));
    list.splice(wholeNumber(at), 1);
    return item;
  }),
});

function extend(list: Value[], items: readonly Value[]): Value {
  for (const item of [...items]) list.push(item);
  return list;
}

export function pairsOf(map: Dict): Tuple[] {
  return map.entries().map((entry) => new Tuple(entry));
}

/** What `dict()` and `update()` take: a map or pairs, and keywords. */
export function update(map: Dict, { positional, named }: Given): Dict {
  const [first = [], ...more] = positional;
  if (more.length) throw unfit("making a map", ...positional);
  const pairs = first instanceof Dict ? first.entries() : itemsOf(first).map(itemsOf);
  for (const pair of [...pairs, ...named]) {
    if (pair.length !== 2) throw unfit("making a map", first);
    map.set(pair[0] ?? null, pair[1] ?? null);
  }
  return map;
}

const get = taking({ key: REQUIRED, default: null }, (map: Dict, { key, default: fallback }) => {
  const value = map.get(key);
  return value === undefined ? fallback : value;
});

const MAP_METHODS = table<Operation<Dict>>({
  get,
  items: plain((map) => new View("dict_items", () => pairsOf(map))),
  keys: plain((map) => new View("dict_keys", () => itemsOf(map))),
  values: plain((map) => new View("dict_values", () => map.entries().map(([, value]) => value))),
  update: changing(update),
  setdefault: (map, given) => {
    const value = get(map, given);
    map.set(found(given.positional[0]), value);
    return value;
  },
  pop: (map, given) => {
    const key = found(given.positional[0]);
    const value = given.positional.length > 1 ? get(map, given) : found(map.get(key));
    map.delete(key);
    return value;
  },
});
