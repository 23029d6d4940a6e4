/** Functions that a template can call, and how its arguments reach their parameters. */

import { Fault } from "../failure.js";
import { Special, type Value } from "../values.js";

export interface Given {
  readonly positional: readonly Value[];
  readonly named: ReadonlyMap<string, Value>;
}

/** A filter, a test or a method. */
export type Operation<Subject = Value> = (subject: Subject, given: Given) => Value;

export class Callable extends Special {
  readonly type = "function";

  constructor(readonly call: (given: Given) => Value) {
    super();
  }
}

export const REQUIRED = undefined;
type Defaults = Record<string, Value | typeof REQUIRED>;
type Bound<D> = Record<keyof D, Value>;

/** An operation with these parameters, in this order, and with Python's names for them. */
export function taking<D extends Defaults, Subject = Value>(
  defaults: D,
  run: (subject: Subject, bound: Bound<D>) => Value,
): Operation<Subject> {
  const names = Object.keys(defaults);
  return (subject, given) => {
    const bound = { ...defaults, ...Object.fromEntries(matched(names, given)) };
    const missing = names.find((name) => bound[name] === undefined);
    if (missing) throw new Fault(`the argument \`${missing}\` is missing`);
    return run(subject, bound);
  };
}

export function plain<Subject = Value>(run: (subject: Subject) => Value): Operation<Subject> {
  return taking({}, run);
}

export function matched(names: readonly string[], { positional, named }: Given): Map<string, Value> {
  if (positional.length > names.length) throw new Fault("a call has too many arguments");
  const values = new Map(positional.map((value, index) => [names[index] ?? "", value]));
  for (const [name, value] of named) {
    if (values.has(name) || !names.includes(name))
      throw new Fault(`the argument \`${name}\` is not expected`);
    values.set(name, value);
  }
  return values;
}

export function table<T>(byName: Record<string, T>): ReadonlyMap<string, T> {
  return new Map(Object.entries(byName));
}
