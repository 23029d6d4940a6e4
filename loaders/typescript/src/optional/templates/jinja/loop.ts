/** The variable `loop`. It looks ahead only when asked, since a loop's condition may read what its body sets. */

import { Fault } from "../failure.js";
import { Special, Tuple, type Value } from "../values.js";
import { Callable, type Given, table } from "./calls.js";
import { areEqual } from "./comparing.js";
import { weighArguments } from "./weight.js";

export class Loop extends Special {
  readonly type = "loop";
  private readonly seen: Value[] = [];
  private index = -1;
  private lastChange: Tuple | undefined;

  private static readonly ATTRIBUTES = table<(loop: Loop) => Value | undefined>({
    index: (loop) => BigInt(loop.index + 1),
    index0: (loop) => BigInt(loop.index),
    revindex: (loop) => BigInt(loop.length - loop.index),
    revindex0: (loop) => BigInt(loop.length - loop.index - 1),
    length: (loop) => BigInt(loop.length),
    first: (loop) => loop.index === 0,
    last: (loop) => loop.item(loop.index + 1) === undefined,
    previtem: (loop) => loop.seen[loop.index - 1],
    nextitem: (loop) => loop.item(loop.index + 1),
    depth: () => 1n,
    depth0: () => 0n,
    cycle: (loop) => new Callable((given) => loop.cycle(given)),
    changed: (loop) => new Callable((given) => loop.changed(given)),
  });

  constructor(private readonly source: Iterator<Value, undefined>) {
    super();
  }

  /** Undefined after the last. */
  next(): Value | undefined {
    return this.item(++this.index);
  }

  override attribute(name: string): Value | undefined {
    return Loop.ATTRIBUTES.get(name)?.(this);
  }

  private item(index: number): Value | undefined {
    while (this.seen.length <= index) {
      const { done, value } = this.source.next();
      if (done) break;
      this.seen.push(value);
    }
    return this.seen[index];
  }

  private get length(): number {
    this.item(Infinity);
    return this.seen.length;
  }

  private cycle({ positional }: Given): Value {
    if (!positional.length) throw new Fault("`loop.cycle` needs an item");
    return positional[this.index % positional.length] ?? null;
  }

  private changed(given: Given): boolean {
    weighArguments(given);
    const [before, now] = [this.lastChange, new Tuple(given.positional)];
    this.lastChange = now;
    return !before || !areEqual(before, now);
  }
}
