/** The functions that every template has. A variable of the same name comes first. */

import { pay } from "../costs.js";
import { Fault, TooMuchWork } from "../failure.js";
import { Dict, Special, type Value, View, wholeNumber } from "../values.js";
import { Callable, type Given, table, taking } from "./calls.js";
import { update } from "./methods.js";

const LONGEST_RANGE = 100_000;

export class Namespace extends Special {
  readonly type = "namespace";

  constructor(readonly values: Dict) {
    super();
  }

  /** The Python loader's sandbox hides names that start with `_`. */
  override attribute(name: string): Value | undefined {
    return name.startsWith("_") ? undefined : this.values.get(name);
  }
}

class Cycler extends Special {
  readonly type = "cycler";
  private position = 0;

  constructor(private readonly items: readonly Value[]) {
    super();
    if (!items.length) throw new Fault("`cycler` needs an item");
  }

  override attribute(name: string): Value | undefined {
    if (name === "next") return new Callable(() => this.items[this.position++ % this.items.length] ?? null);
    if (name === "reset") return new Callable(() => this.reset());
    return name === "current" ? this.items[this.position % this.items.length] : undefined;
  }

  private reset(): null {
    this.position = 0;
    return null;
  }
}

function range({ positional, named }: Given): View {
  const bounds = (positional.length === 1 ? [0n, ...positional] : positional).map(wholeNumber);
  const [start, end, step = 1] = bounds;
  if (start === undefined || end === undefined || !step || bounds.length > 3 || named.size) {
    throw new Fault("`range` takes an end; or a start, an end, and a step that is not 0");
  }
  const length = Math.max(Math.ceil((end - start) / step), 0);
  if (length > LONGEST_RANGE || !bounds.every(Number.isSafeInteger)) throw new TooMuchWork();
  return new View("range", () => {
    pay(length);
    return Array.from({ length }, (_, index) => BigInt(start + index * step));
  });
}

const joiner = taking({ sep: ", " }, (_: null, { sep }) => {
  let calls = 0;
  return new Callable(() => (calls++ ? sep : ""));
});

export const FUNCTIONS = table({
  range: new Callable(range),
  dict: new Callable((given) => update(new Dict(), given)),
  namespace: new Callable((given) => new Namespace(update(new Dict(), given))),
  cycler: new Callable((given) => new Cycler(given.positional)),
  joiner: new Callable((given) => joiner(null, given)),
});
