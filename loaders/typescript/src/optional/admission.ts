/**
 * A caller's data for parameters with nested secrets or locks, made fit to be laid like any other.
 *
 * Throughout, undefined is a value that is absent.
 */

import { leadsTo, refusingCycles } from "../assemble.js";
import type { Caller } from "../caller.js";
import { DataError, quoted } from "../errors.js";
import { canonical } from "../json.js";
import type { Path } from "../stored.js";
import { type Data, exactAt, isMap, keysOf, kindOf, mapOf, WholeFloat } from "../values.js";
import { asJson, Misfit } from "./json-types.js";
import type { Nesting, Part } from "./nested.js";

type NamedPath = readonly [string, ...string[]];

/** Each secret comes out under its dotted name. `pending` are the names that sources fill. */
export class Admission {
  readonly values = new Map<string, unknown>();
  /** Where the profile's values stay, though the parameter is replaced. */
  readonly kept: Path[] = [];
  readonly #lockedSecrets: Path[];

  constructor(
    private readonly nesting: Nesting,
    private readonly caller: Caller,
    private readonly data: Data,
    private readonly pending: ReadonlySet<string>,
  ) {
    const spots = Array.from(pending, (name) => nesting.find(name));
    this.#lockedSecrets = spots.flatMap((spot) => (spot?.isLocked ? [spot.path] : []));
    for (const [name, value] of caller.data) this.#admit(name, value);
  }

  /** What a parent run hands down gives way in silence. */
  #isOwn(name: string): boolean {
    return this.caller.parent?.ownNames.has(name) ?? true;
  }

  #refuse(path: NamedPath): void {
    if (this.#isOwn(path[0])) throw locked(path.join("."));
  }

  #admit(name: string, value: unknown): void {
    const part = this.nesting.root.under(name);
    if (part && !part.isLocked) this.#admitHolder(name, part, value);
    else if (!this.nesting.find(name)) this.values.set(name, value);
    else if (this.#isOwn(name)) this.#admitSecret(name, value);
  }

  #admitSecret(name: string, value: unknown): void {
    if (!this.nesting.find(name)?.isLocked) this.values.set(name, value);
    else if (this.caller.prefer === "data" || !this.pending.has(name)) throw locked(name);
  }

  #admitHolder(name: string, part: Part, value: unknown): void {
    const held = exactAt(this.data, name);
    const prefersProfile = this.caller.prefer === "profile";
    if (held !== undefined && prefersProfile) return;
    if (held === undefined && this.pending.has(name) && this.nesting.lockHolders.has(name)) {
      // What its source would give is not known, so the parameter is locked whole.
      return prefersProfile ? undefined : this.#refuse([name]);
    }
    const admitted = refusingCycles(name, () => this.#value([name], part, value, held));
    if (admitted !== undefined) this.values.set(name, admitted);
  }

  /** Where the caller has `given` and the profile `held`. */
  #value(path: NamedPath, part: Part | undefined, given: unknown, held: unknown): unknown {
    if (!part) return given;
    if (part.isSecret) return this.#secret(path, given);
    if (part.isLocked || !isMap(given)) return this.#whole(path, part, given, held);
    if (held === undefined && !this.#isOwn(path[0]) && holdsLock(part, given)) return undefined;
    return this.#map(path, part, given, isMap(held) ? held : {});
  }

  #map(path: NamedPath, part: Part, given: Data, held: Data): Data {
    const members = [...new Set([...keysOf(given), ...keysOf(held)])].map(
      (key) =>
        [key, this.#value([...path, key], part.under(key), exactAt(given, key), exactAt(held, key))] as const,
    );
    return mapOf(members.filter(([, value]) => value !== undefined));
  }

  #whole(path: NamedPath, part: Part, given: unknown, held: unknown): unknown {
    if (
      part.isLocked ||
      holdsLock(part, held) ||
      this.#lockedSecrets.some((secret) => leadsTo(path, secret))
    ) {
      if (given !== undefined && !isSame(given, held)) this.#refuse(path);
      this.kept.push(path);
      return held;
    }
    if (!canHideMembers(given)) return given;
    const advice = `give a plain object, not ${kindOf(given)}`;
    throw new DataError(`${quoted(path.join("."))} may hold a secret or a locked value, so ${advice}`);
  }

  /** Null is what a model dumps for a secret that it was not given. */
  #secret(path: NamedPath, given: unknown): undefined {
    if (given == null || !this.#isOwn(path[0])) return;
    const name = path.join(".");
    const spot = this.nesting.find(name);
    if (!spot || !isSame(spot.path, path)) {
      throw new DataError(
        `the secret at ${JSON.stringify(path)} has no name of its own; rename a key that has a dot`,
      );
    }
    this.#admitSecret(name, given);
  }
}

function locked(name: string): DataError {
  return new DataError(`${quoted(name)} is or holds what the schema locks, so a caller cannot set it`);
}

function holdsLock(part: Part | undefined, value: unknown): boolean {
  if (!part || value === undefined) return false;
  return (
    part.isLocked ||
    (isMap(value) && Object.entries(value).some(([key, each]) => holdsLock(part.under(key), each)))
  );
}

function canHideMembers(value: unknown): boolean {
  return Object(value) === value && !Array.isArray(value) && !(value instanceof WholeFloat);
}

function isSame(one: unknown, other: unknown): boolean {
  try {
    return canonical(asJson(one)) === canonical(asJson(other));
  } catch (error) {
    if (error instanceof Misfit) return false;
    throw error;
  }
}
