/** Overlays and experiments: whether each applies to a caller, and what it then lays on the data. */

import type { Trace } from "../assemble.js";
import type { Bundle } from "../bundle.js";
import type { Caller } from "../caller.js";
import { type Contents, found } from "../contents.js";
import type { Path, StoredLayer, StoredNumber, StoredSection } from "../stored.js";
import { toSeconds } from "../time.js";
import { entriesOf, isMap, type Value, type ValueMap } from "../values.js";
import type { Target } from "./audiences.js";
import { readStep } from "./compact.js";
import * as optional from "./index.js";
import { assign, isIn } from "./shares.js";
import { layStep, type Step } from "./steps.js";

export interface Layer {
  /** Its `for`, which `Targeted` decides before it is laid. */
  readonly target?: Target | undefined;
  /** It changes nothing in `data`, which may be the bundle's own. */
  lay(data: ValueMap, trace: Trace, caller: Caller, bundle: Bundle): ValueMap;
}

export function read(stored: StoredLayer, contents: Contents): Layer {
  if (stored.experiment !== undefined) return new Experiment(stored.experiment, stored, contents);
  return stored.overlay === undefined
    ? new Section(stored, contents)
    : new Overlay(stored.overlay, stored, contents);
}

interface Change {
  path: Path;
  /** Nothing of the earlier value is left there. */
  replaces: boolean;
}

function changesOfMerge(path: Path, value: Value): Change[] {
  if (!isMap(value)) return [{ path, replaces: true }];
  const inner = entriesOf(value).flatMap(([key, item]) => changesOfMerge([...path, key], item));
  return inner.length > 0 || path.length === 0 ? inner : [{ path, replaces: false }];
}

function changesOf({ op, path, value }: Step): Change[] {
  return op === "merge" ? changesOfMerge(path, value) : [{ path, replaces: op === "set" || op === "unset" }];
}

/** What an overlay or a variant does to the data. By itself, it is a layer that every run gets. */
class Section implements Layer {
  readonly #steps: Step[];
  #replaced: Path[] | undefined;

  constructor(stored: StoredSection, contents: Contents) {
    const steps = stored.steps?.map((step) => readStep(step, contents)) ?? [];
    this.#steps = steps.length > 0 ? steps : [{ op: "merge", path: [], value: contents.unpack(stored) }];
  }

  changes(): Change[] {
    return this.#steps.flatMap(changesOf);
  }

  lay(data: ValueMap, trace: Trace): ValueMap {
    if (trace.varied.size > 0) {
      this.#replaced ??= this.changes().flatMap(({ path, replaces }) => (replaces ? [path] : []));
      trace.noteReplaced(this.#replaced);
    }
    return this.layAsVariant(data);
  }

  layAsVariant(data: ValueMap): ValueMap {
    return this.#steps.reduce(layStep, data);
  }
}

/** What overlays and experiments have in common. */
class Aimed {
  readonly target: Target | undefined;
  readonly #starts: number;
  readonly #expires: number;
  readonly #unit: string | undefined;

  constructor(
    protected readonly name: string,
    stored: StoredLayer,
    contents: Contents,
  ) {
    this.target = stored.for && optional.audiences().readTarget(stored.for, contents);
    this.#starts = stored.starts === undefined ? -Infinity : toSeconds(stored.starts);
    this.#expires = stored.expires === undefined ? Infinity : toSeconds(stored.expires);
    this.#unit = stored.unit;
  }

  protected isRunning({ now }: Caller): boolean {
    return this.#starts <= now && now <= this.#expires;
  }

  protected unitOf(caller: Caller): string | null {
    const unit = this.#unit
      ? optional.audiences().unitOf(caller, this.#unit)
      : caller.unit || caller.user || caller.company;
    return unit || null;
  }
}

class Overlay extends Aimed implements Layer {
  readonly #share: number;
  readonly #when: string | undefined;
  readonly #section: Section;

  constructor(name: string, stored: StoredLayer, contents: Contents) {
    super(name, stored, contents);
    this.#share = numberOf(stored.share ?? 100);
    this.#when = stored.when;
    this.#section = new Section(stored, contents);
  }

  lay(data: ValueMap, trace: Trace, caller: Caller, bundle: Bundle): ValueMap {
    if (!this.#applies(caller, bundle)) return data;
    trace.overlays.push(this.name);
    return this.#section.lay(data, trace);
  }

  #applies(caller: Caller, bundle: Bundle): boolean {
    if (!this.isRunning(caller) || !isIn(this.name, this.#share, this.unitOf(caller))) return false;
    return !this.#when || optional.cel().evaluatorOf(bundle).holds(this.name, this.#when, caller);
  }
}

class Experiment extends Aimed implements Layer {
  readonly #shares: Map<string, number>;
  readonly #variants: Map<string, Section>;
  readonly #varied: Path[];

  constructor(name: string, stored: StoredLayer, contents: Contents) {
    super(name, stored, contents);
    const variants = entriesOf(found(stored.variants));
    this.#shares = new Map(variants.map(([arm, { share }]) => [arm, numberOf(share)]));
    this.#variants = new Map(variants.map(([arm, variant]) => [arm, new Section(variant, contents)]));
    this.#varied = [...this.#variants.values()].flatMap((section) =>
      section.changes().map(({ path }) => path),
    );
  }

  lay(data: ValueMap, trace: Trace, caller: Caller): ValueMap {
    const unit = this.unitOf(caller);
    if (unit === null || !this.isRunning(caller)) return data;
    const arm = assign(this.name, this.#shares, unit);
    trace.experiments.set(this.name, arm);
    trace.units.set(this.name, unit);
    trace.varied.set(this.name, this.#varied);
    return this.#variants.get(arm)?.layAsVariant(data) ?? data;
  }
}

function numberOf(stored: StoredNumber): number {
  return typeof stored === "number" ? stored : stored.value;
}
