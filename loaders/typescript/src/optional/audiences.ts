/** Who gets a layer: its `for`, and the unit that its share is drawn by. */

import type { Trace } from "../assemble.js";
import type { Bundle } from "../bundle.js";
import type { Caller } from "../caller.js";
import { type Contents, found, remembered } from "../contents.js";
import { identity } from "../names.js";
import type { StoredTarget } from "../stored.js";
import { get, integer, type Value, type ValueMap, WholeFloat } from "../values.js";
import type { Layer } from "./layers.js";

type Scalar = string | number | bigint | boolean;
/** A fact's value; null if the caller has none; undefined if it is not known yet. */
type Facts = (fact: string) => Scalar | null | undefined;
/** Whether a `for` holds; undefined if that depends on a fact that is not known yet. */
export type Target = (facts: Facts) => boolean | undefined;

const [LABELS, CONTEXT] = ["labels.", "context."];
// Callers can name any number of companies that the bundle does not know.
const MAX_STRANGERS = 10_000;

export function readTarget(stored: StoredTarget, contents: Contents): Target {
  if ("fact" in stored)
    return testOf(stored.fact, setOf(stored.in ?? (contents.longValue(found(stored.long)) as Value[])));
  if ("not" in stored) return negation(readTarget(stored.not, contents));
  const [parts, decisive] = "all" in stored ? [stored.all, false] : [stored.any, true];
  return joined(
    parts.map((part) => readTarget(part, contents)),
    decisive,
  );
}

function testOf(fact: string, values: ReadonlySet<Scalar | null>): Target {
  if (!/^(?:company$|user$|labels\.|context\.)/.test(fact)) throw new TypeError("an unknown fact");
  return (facts) => {
    const value = facts(fact);
    return value === undefined ? undefined : value !== null && values.has(value);
  };
}

function negation(part: Target): Target {
  return (facts) => {
    const holds = part(facts);
    return holds === undefined ? undefined : !holds;
  };
}

function joined(parts: Target[], decisive: boolean): Target {
  return (facts) => {
    const answers = parts.map((part) => part(facts));
    return answers.includes(decisive) ? decisive : answers.includes(undefined) ? undefined : !decisive;
  };
}

// A long list is stored once, however many layers name it.
const sets = new WeakMap<Value[], Set<Scalar | null>>();

function setOf(values: Value[]): Set<Scalar | null> {
  return remembered(sets, values, () => new Set(values.map(comparable)));
}

/** Equal for scalars that are the same as JSON. Null for anything else. */
function comparable(given: unknown): Scalar | null {
  const value = given instanceof WholeFloat ? given.value : given;
  if (typeof value === "bigint" || Number.isInteger(value)) return integer(BigInt(value as number));
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? value : null;
}

function factOf({ company, user, context }: Caller, fact: string): Scalar | null {
  if (!fact.startsWith(CONTEXT)) return fact === "user" ? user : company;
  const value = get(context, fact.slice(CONTEXT.length));
  return typeof value === "string" ? identity(value) : comparable(value);
}

/** The id that a layer with this `unit` draws by. */
export function unitOf(caller: Caller, unit: string): string | null {
  const value = factOf(caller, unit);
  return typeof value === "string" || typeof value === "bigint" || Number.isInteger(value)
    ? String(value)
    : null;
}

/** A profile's layers, when some have a `for`. A run pays only for those that its company can get. */
export class Targeted implements Layer {
  readonly #byCompany = new Map<string | null, readonly Layer[]>();

  constructor(private readonly layers: readonly Layer[]) {}

  lay(data: ValueMap, trace: Trace, caller: Caller, bundle: Bundle): ValueMap {
    const listed = caller.company === null ? undefined : get(bundle.companies, caller.company);
    const facts = (fact: string) =>
      fact.startsWith(LABELS)
        ? (get(listed?.labels, fact.slice(LABELS.length)) ?? null)
        : factOf(caller, fact);
    const open = this.#byCompany.get(caller.company) ?? this.#openTo(facts);
    if (listed || this.#byCompany.size < MAX_STRANGERS) this.#byCompany.set(caller.company, open);
    const met = open.filter(({ target }) => target?.(facts) ?? true);
    return met.reduce((laid, layer) => layer.lay(laid, trace, caller, bundle), data);
  }

  #openTo(facts: Facts): Layer[] {
    const ofTheCompany = (fact: string) =>
      fact === "company" || fact.startsWith(LABELS) ? facts(fact) : undefined;
    return this.layers.filter(({ target }) => target?.(ofTheCompany) !== false);
  }
}
