/**
 * JSON values: reading, copying, and laying one over another.
 *
 * A plain object puts keys such as "10" first, and a number forgets that it was written 2.0. Templates and
 * expressions can tell, so both facts are noted beside the map or list. Hence `keysOf`, `put` and `exactAt`.
 */

/** An integer past 2^53 is a bigint. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonMap;
export interface JsonMap {
  [key: string]: Json;
}

/** A whole number that is a float, as 2.0 is. A run's data has the plain number in its place. */
export class WholeFloat {
  constructor(readonly value: number) {}
}

/** A value as the bundle stores it. */
export type Value = null | boolean | number | bigint | string | WholeFloat | Value[] | ValueMap;
export interface ValueMap {
  [key: string]: Value;
}

/** A map whose values may be anything that a caller passed. */
export type Data = Record<string, unknown>;

const keyOrders = new WeakMap<object, Set<string>>();
const wholeFloats = new WeakMap<object, Map<string, number>>();

/** Also for a plain object of another realm, such as a test runner's. */
export function isMap(value: Value | undefined): value is ValueMap;
export function isMap(value: unknown): value is Data;
export function isMap(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Never an inherited member, such as `constructor`. */
export function get<T>(map: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return map !== undefined && Object.hasOwn(map, key) ? map[key] : undefined;
}

/** A new key goes last, whatever it is. */
export function put<T>(map: Record<string, T>, key: string, value: T): void {
  if (startsWithDigit(key) && !keyOrders.has(map)) keyOrders.set(map, new Set(Object.keys(map)));
  keyOrders.get(map)?.add(key);
  if (key !== "__proto__") map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

function startsWithDigit(key: string): boolean {
  const first = key.charCodeAt(0);
  return first >= 48 && first <= 57;
}

/** In the order that every loader has them. */
export function keysOf(map: object): string[] {
  const order = keyOrders.get(map);
  if (order === undefined) return Object.keys(map);
  return [...new Set([...order, ...Object.keys(map)])].filter((key) => Object.hasOwn(map, key));
}

export function entriesOf<T>(map: Readonly<Record<string, T>> | undefined): [string, T][] {
  return map === undefined ? [] : keysOf(map).map((key) => [key, map[key] as T]);
}

export function mapOf<T>(entries: Iterable<readonly [string, T]>): Record<string, T> {
  const map: Record<string, T> = {};
  for (const [key, value] of entries) put(map, key, value);
  return map;
}

export function shallowCopy<T extends object>(map: T): T {
  return withNotesOf(map, { ...map });
}

function withNotesOf<T extends object>(original: object, copy: T): T {
  const order = keyOrders.get(original);
  const floats = wholeFloats.get(original);
  if (order) keyOrders.set(copy, new Set(order));
  if (floats) wholeFloats.set(copy, new Map(floats));
  return copy;
}

/** A deep copy, for a run's data: each WholeFloat becomes a number. Objects of other classes are shared. */
export function clone<T>(value: T): T {
  if (Array.isArray(value)) return cloneMembers(withNotesOf(value, value.slice()), value.keys()) as T;
  return isMap(value) ? (cloneMembers(shallowCopy(value), Object.keys(value)) as T) : value;
}

function cloneMembers(copy: object, keys: Iterable<string | number>): object {
  const members = copy as Data;
  for (const key of keys) {
    const member = members[key];
    if (typeof member !== "object" || member === null) continue;
    members[key] = member instanceof WholeFloat ? noteFloat(copy, String(key), member) : clone(member);
  }
  return copy;
}

function noteFloat(holder: object, key: string, { value }: WholeFloat): number {
  wholeFloats.set(holder, (wholeFloats.get(holder) ?? new Map<string, number>()).set(key, value));
  return value;
}

/** Sets a member of a run's data to a copy of the value. */
export function putCopy(data: Data, key: string, value: unknown): void {
  wholeFloats.get(data)?.delete(key);
  put(data, key, value instanceof WholeFloat ? noteFloat(data, key, value) : clone(value));
}

/** A member of a map or list of a run's data: a WholeFloat, if it was one and has not been changed since. */
export function exactAt(holder: object, key: string | number): unknown {
  const member = get(holder as Data, String(key));
  const isFloat = typeof member === "number" && wholeFloats.get(holder)?.get(String(key)) === member;
  return isFloat ? new WholeFloat(member) : member;
}

/** Maps merge deeply; everything else replaces. Neither argument is changed. */
export function merge(below: ValueMap, above: ValueMap): ValueMap {
  const merged = shallowCopy(below);
  for (const [key, value] of entriesOf(above)) {
    const old = get(below, key);
    put(merged, key, isMap(value) && isMap(old) ? merge(old, value) : value);
  }
  return merged;
}

/** A number where that is exact, and else a bigint. */
export function integer(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** For a message, which must not show the value itself. */
export function kindOf(value: unknown): string {
  if (typeof value !== "object") return typeof value;
  return value === null ? "null" : ((value.constructor as { name?: string } | undefined)?.name ?? "object");
}
