/** A template's values, which behave as Python's do: an integer is a bigint, and a fraction is a number. */

import { ITEM, pay } from "./costs.js";
import { Fault, Unsupported } from "./failure.js";

export type Value = null | boolean | bigint | number | string | Value[] | Special;

export abstract class Special {
  /** Python's name for the type. */
  abstract readonly type: string;

  attribute(_name: string): Value | undefined {
    return undefined;
  }
}

export class Undefined extends Special {
  readonly type = "Undefined";

  constructor(private readonly name: string) {
    super();
  }

  fault(): Fault {
    return new Fault(`'${this.name}' is undefined`);
  }
}

/** What `a if b` gives without an `else`. Unlike any other, it is false and prints as nothing. */
export const NO_ELSE = new Undefined("else");

/** Text that `escape` leaves alone. `tojson` gives it. */
export class Markup extends Special {
  readonly type = "Markup";

  constructor(readonly text: string) {
    super();
  }
}

export class Tuple extends Special {
  readonly type = "tuple";

  constructor(
    readonly items: readonly Value[],
    readonly fields: readonly string[] = [],
  ) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.items[this.fields.indexOf(name)];
  }
}

/** What `range()` and a map's `keys()`, `values()` and `items()` give. */
export class View extends Special {
  constructor(
    readonly type: string,
    readonly list: () => readonly Value[],
  ) {
    super();
  }
}

export type Entry = readonly [key: Value, value: Value];

export class Dict extends Special {
  readonly type = "dict";
  private readonly byKey = new Map<unknown, Entry>();

  constructor(entries: Iterable<Entry> = []) {
    super();
    for (const [key, value] of entries) this.set(key, value);
  }

  get size(): number {
    return this.byKey.size;
  }

  get(key: Value): Value | undefined {
    return this.byKey.get(identityOf(key))?.[1];
  }

  set(key: Value, value: Value): void {
    const identity = identityOf(key);
    this.byKey.set(identity, [this.byKey.get(identity)?.[0] ?? key, value]);
  }

  delete(key: Value): void {
    this.byKey.delete(identityOf(key));
  }

  entries(): Entry[] {
    pay(ITEM * this.size);
    return [...this.byKey.values()];
  }
}

/** Equal for equal keys: in Python, `true`, `1` and `1.0` are one key. */
export function identityOf(key: Value): unknown {
  if (key instanceof Undefined) throw key.fault();
  if (key instanceof Markup) return key.text;
  if (typeof key === "object" && key !== null) throw new Unsupported(`a ${typeOf(key)} as a key`);
  return typeof key === "boolean" || Number.isInteger(key) ? BigInt(key as boolean | number) : key;
}

const TYPES: Record<string, string> = { string: "str", bigint: "int", number: "float", boolean: "bool" };

export function typeOf(value: Value): string {
  if (value instanceof Special) return value.type;
  return value === null ? "NoneType" : (TYPES[typeof value] ?? "list");
}

export function unfit(operation: string, ...operands: Value[]): Fault {
  const missing = operands.find((operand) => operand instanceof Undefined);
  return missing?.fault() ?? new Fault(`${operation} does not work on ${operands.map(typeOf).join(" and ")}`);
}

export function isTrue(value: Value): boolean {
  if (value instanceof Undefined && value !== NO_ELSE) throw value.fault();
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Markup) return value.text !== "";
  if (value instanceof Dict) return value.size > 0;
  if (value instanceof Tuple || value instanceof View) return itemsOf(value).length > 0;
  return value !== NO_ELSE && (Boolean(value) || Number.isNaN(value));
}

/** What a loop over the value gives. */
export function itemsOf(value: Value): readonly Value[] {
  if (Array.isArray(value)) return value;
  if (value instanceof Tuple) return value.items;
  if (value instanceof View) return value.list();
  if (value instanceof Dict) return value.entries().map(([key]) => key);
  if (value === NO_ELSE) return [];
  const text = asText(value);
  if (text === undefined) throw unfit("a loop", value);
  pay(text.length);
  return Array.from(text);
}

export function asText(value: Value): string | undefined {
  if (value instanceof Markup) return value.text;
  return typeof value === "string" ? value : undefined;
}

export function asNumber(value: Value): bigint | number | undefined {
  if (typeof value === "boolean") return BigInt(value);
  return typeof value === "bigint" || typeof value === "number" ? value : undefined;
}

/** An argument that must be an integer, such as a width. */
export function wholeNumber(value: Value): number {
  const number = asNumber(value);
  if (typeof number !== "bigint") throw unfit("what needs an integer", value);
  return Number(number);
}

/** An argument that must be text. */
export function plainText(value: Value): string {
  if (value instanceof Markup) throw new Unsupported("escaped text here", "join it with `~ ''` first");
  if (typeof value !== "string") throw unfit("what needs text", value);
  return value;
}
