/**
 * Third: the run's data. The profile's values, then its overlays and variants, then the caller's data.
 *
 * What is still lacking then is asked of its source, in optional/sources.ts.
 */

import type { Behaviour, Bundle } from "./bundle.js";
import type { Caller } from "./caller.js";
import { DataError, quoted } from "./errors.js";
import * as optional from "./optional/index.js";
import type { Path } from "./stored.js";
import { clone, type Data, putCopy } from "./values.js";

/** What assembling leaves besides the data. */
export class Trace {
  readonly overlays: string[] = [];
  readonly experiments = new Map<string, string>();
  /** By experiment: the paths that it varies, and that nothing has replaced yet. */
  readonly varied = new Map<string, readonly Path[]>();
  /** By experiment: the id that it drew by. */
  readonly units = new Map<string, string>();
  readonly overridden: string[] = [];
  /** The caller's own secrets. */
  readonly secrets = new Map<string, unknown>();
  /** The caller's values for optional integrations that give nothing. */
  readonly spare = new Map<string, unknown>();

  /** A run takes no part in an experiment once all that it varies is replaced. */
  noteReplaced(replaced: readonly Path[], kept: readonly Path[] = [], butFor: readonly string[] = []): void {
    const isKept = (path: Path) => kept.some((other) => leadsTo(other, path) || leadsTo(path, other));
    for (const [name, varied] of this.varied) {
      if (butFor.includes(name)) continue;
      const left = varied.filter((path) => !replaced.some((other) => leadsTo(other, path)) || isKept(path));
      this.varied.set(name, left);
      if (varied.length > 0 && left.length === 0) this.experiments.delete(name);
    }
  }
}

export function leadsTo(start: Path, path: Path): boolean {
  return start.every((key, index) => key === path[index]);
}

/** One run, as its stages share it. It can hold secrets, so the application never gets it. */
export interface Assembly {
  readonly bundle: Bundle;
  readonly caller: Caller;
  readonly behaviour: Behaviour;
  readonly trace: Trace;
  readonly data: Data;
}

const NO_PROFILE: Behaviour = { params: {}, layers: [] };
// Plain runs share it, so nothing writes to a trace after `assemble`.
const NO_TRACE = new Trace();

export function assemble(bundle: Bundle, caller: Caller, behaviour = NO_PROFILE): Assembly {
  const { params, layers } = behaviour;
  const trace = layers.length > 0 || caller.data.size > 0 ? new Trace() : NO_TRACE;
  const data = clone(layers.reduce((laid, layer) => layer.lay(laid, trace, caller, bundle), params));
  const assembly = { bundle, caller, behaviour, trace, data };
  if (caller.data.size > 0) layCallersData(assembly);
  return assembly;
}

function layCallersData(assembly: Assembly): void {
  const { bundle, caller, behaviour, trace, data } = assembly;
  const pending = namesFromSources(behaviour);
  const { values, kept } = bundle.nesting
    ? new (optional.admission().Admission)(bundle.nesting, caller, data, pending)
    : { values: caller.data, kept: [] };
  if (trace.varied.size > 0 && caller.prefer === "data") noteReplacedBy(assembly, values.keys(), kept);
  for (const [name, value] of values) {
    const isHeld = Object.hasOwn(data, name) || pending.has(name);
    if (isHeld && caller.prefer === "data") trace.overridden.push(name);
    if (!isHeld || caller.prefer === "data") take(assembly, name, value);
    else if (!bundle.isLocked(name)) trace.spare.set(name, value);
  }
}

function take({ bundle, trace, data }: Assembly, name: string, value: unknown): void {
  if (bundle.isLocked(name)) {
    throw new DataError(`${quoted(name)} is locked by the schema, so a caller cannot set it`);
  }
  if (bundle.isSecret(name)) trace.secrets.set(name, value);
  else refusingCycles(name, () => putCopy(data, name, value));
}

/** A parent in the same arm of an experiment hands down that arm's values, so it replaces none. */
function noteReplacedBy(
  { caller: { parent }, trace }: Assembly,
  names: Iterable<string>,
  kept: Path[],
): void {
  const pathsOf = (keys: Iterable<string>) => Array.from(keys, (key) => [key]);
  if (parent) trace.noteReplaced(pathsOf(parent.ownNames), kept);
  const parentsArms = Object.entries(parent?.record.experiments ?? {});
  const shared = parentsArms.flatMap(([name, arm]) => (trace.experiments.get(name) === arm ? [name] : []));
  trace.noteReplaced(pathsOf(names), kept, shared);
}

function namesFromSources({ secrets = {}, integrations = {}, computed = [] }: Behaviour): Set<string> {
  return new Set([
    ...Object.keys(secrets),
    ...Object.keys(integrations),
    ...computed.map(({ name }) => name),
  ]);
}

export function refusingCycles<T>(name: string, walk: () => T): T {
  try {
    return walk();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw new DataError(`the data for ${quoted(name)} contains itself, or is nested too deeply`);
  }
}
