/**
 * Secrets and locked values inside parameters.
 *
 * `nested` lists a parameter's parts, itself first. They refer to each other by index, as a schema may recur.
 */

import { found } from "../contents.js";
import type { Parameter, Path, StoredNestedPart } from "../stored.js";
import { type Data, entriesOf, get, isMap } from "../values.js";

const MAX_PIECES = 64;

/** What the schema says of one value. */
export class Part {
  readonly isSecret: boolean;
  readonly isLocked: boolean;
  /** A map that is never made only to hold a secret. */
  readonly isExplicit: boolean;
  readonly types: readonly string[];
  readonly properties = new Map<string, Part | undefined>();
  others: Part | undefined;

  constructor({ secret = false, locked = false, explicit = false, types = [] }: StoredNestedPart) {
    this.isSecret = secret;
    this.isLocked = locked;
    this.isExplicit = explicit;
    this.types = types;
  }

  under(key: string): Part | undefined {
    return this.properties.has(key) ? this.properties.get(key) : this.others;
  }
}

function linked(stored: readonly StoredNestedPart[]): Part[] {
  const parts = stored.map((each) => new Part(each));
  const at = (index: number | null | undefined) => (index == null ? undefined : found(parts[index]));
  for (const [index, { properties, others }] of stored.entries()) {
    const part = found(parts[index]);
    for (const [key, member] of entriesOf(properties)) part.properties.set(key, at(member));
    part.others = at(others);
  }
  return parts;
}

/** One key of a path, the part that has it, and the part that it leads to. */
interface Turn {
  key: string;
  from: Part;
  to: Part;
}

/** Where a nested secret belongs. */
export class Spot {
  readonly path: Path;
  readonly part: Part;
  readonly isLocked: boolean;
  /** How many keys of the path the data must have itself. An entry by name is never made. */
  readonly #anchor: number;

  constructor(way: readonly Turn[]) {
    this.path = way.map(({ key }) => key);
    this.part = found(way.at(-1)).to;
    this.isLocked = way.some(({ to }) => to.isLocked);
    this.#anchor =
      way.slice(0, -1).findLastIndex(({ key, from, to }) => to.isExplicit || !from.properties.has(key)) + 1;
  }

  /** Whether what the secret is for is in this data. */
  fits(data: Data): boolean {
    let holder = data;
    for (const [depth, key] of this.path.slice(0, -1).entries()) {
      const inner = get(holder, key);
      if (!isMap(inner)) return inner === undefined && depth >= this.#anchor;
      holder = inner;
    }
    return true;
  }
}

/** Of all the parameters that have `nested`. */
export class Nesting {
  readonly root = new Part({});
  readonly lockHolders = new Set<string>();

  constructor(parameters: ReadonlyMap<string, Parameter>) {
    for (const [name, { nested = [] }] of parameters) {
      const parts = linked(nested);
      this.root.properties.set(name, parts[0]);
      if (parts.some((part) => part.isLocked)) this.lockHolders.add(name);
    }
  }

  /** The nested secret of a dotted name. Of several readings, the one whose first keys are shortest. */
  find(name: string): Spot | undefined {
    if (!name.includes(".") || this.root.properties.has(name)) return undefined;
    for (const way of readings(this.root, piecesOf(name), new Map())) {
      if (way.at(-1)?.to.isSecret && way.map(({ key }) => key).join(".") === name) return new Spot(way);
    }
    return undefined;
  }
}

function piecesOf(name: string): string[] {
  const pieces = name.split(".");
  return pieces.length > MAX_PIECES
    ? [...pieces.slice(0, MAX_PIECES), pieces.slice(MAX_PIECES).join(".")]
    : pieces;
}

/** The paths that a dotted name can mean, since a key may hold a dot. Each stops at a secret. */
function* readings(from: Part, pieces: string[], seen: Map<Part, number[]>): Generator<Turn[]> {
  if (from.isSecret || pieces.length === 0) {
    yield [];
    return;
  }
  const splits = pieces.map((_, at) => ({
    key: pieces.slice(0, at + 1).join("."),
    rest: pieces.slice(at + 1),
  }));
  const declared = splits.filter(({ key }) => from.properties.has(key));
  for (const { key, rest } of declared.length > 0 ? declared : splits) {
    const to = from.under(key);
    if (!to || seen.get(to)?.includes(rest.length)) continue;
    seen.set(to, [...(seen.get(to) ?? []), rest.length]);
    for (const way of readings(to, rest, seen)) yield [{ key, from, to }, ...way];
  }
}
