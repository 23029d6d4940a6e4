/** What a bundle stores once and names by key: long values, layers and bases. */

import type { Behaviour } from "./bundle.js";
import * as optional from "./optional/index.js";
import type { Layer } from "./optional/layers.js";
import type { Holder, LongValue, Ordered, StoredBase, StoredPart, StoredSources } from "./stored.js";
import { entriesOf, mapOf, type Value, type ValueMap } from "./values.js";

export class Contents {
  readonly #layers = new Map<string, Layer>();
  readonly #rows = new Map<string, Layer[]>();
  readonly #storedValues = new Map<string, LongValue>();
  readonly #values = new Map<string, Value>();
  readonly #storedBases = new Map<string, StoredBase>();
  readonly #bases = new Map<string, ValueMap>();

  /** The top level of the document, or a company's part. */
  add(part: StoredPart): void {
    for (const [key, value] of entriesOf(part.values)) this.#storedValues.set(key, value);
    for (const [key, base] of entriesOf(part.bases)) this.#storedBases.set(key, base);
    for (const [key, layer] of entriesOf(part.layers))
      this.#layers.set(key, optional.layers().read(layer, this));
  }

  behaviour(stored: StoredBase & StoredSources): Behaviour {
    const laid = this.#laid(stored) as unknown as StoredSources & { params: ValueMap; layers: string[] };
    return {
      params: laid.params,
      layers: this.#row(laid.layers),
      secrets: laid.secrets ?? stored.secrets,
      integrations: laid.integrations ?? stored.integrations,
      computed: laid.computed ?? stored.computed,
    };
  }

  /** A holder's `params`, with its long values. */
  unpack(holder: Holder): ValueMap {
    const params = found(holder.params);
    const long = entriesOf(holder.long).map(([name, key]) => [name, this.longValue(key)] as const);
    return arranged(long.length > 0 ? mapOf([...entriesOf(params), ...long]) : params, holder);
  }

  longValue(key: string): Value {
    return remembered(this.#values, key, () => {
      const stored = found(this.#storedValues.get(key));
      return stored.params ? this.unpack(stored) : arranged(found(stored.value), stored);
    });
  }

  /** Profiles with the same layers share what has been found out about who gets them. */
  #row(keys: string[]): Layer[] {
    return remembered(this.#rows, keys.join("\0"), () => {
      const row = keys.map((key) => found(this.#layers.get(key)));
      return row.some((layer) => layer.target !== undefined)
        ? [new (optional.audiences().Targeted)(row)]
        : row;
    });
  }

  /** Of a profile or a base: its `params`, whole, its `layers`, and any sources that its steps set. */
  #laid(stored: StoredBase): ValueMap {
    const name = stored.base;
    if (name === undefined) return { params: this.unpack(stored), layers: stored.layers ?? [] };
    const base = remembered(this.#bases, name, () => this.#laid(found(this.#storedBases.get(name))));
    return optional.compact().laySteps(base, found(stored.steps), this);
  }
}

/** With its maps in the holder's `order`. */
export function arranged<T extends Value>(value: T, { order }: Ordered): T {
  return order ? (optional.compact().inOrder(value, order) as T) : value;
}

type Memory<K, V> = Pick<Map<K, V>, "has" | "get"> & { set(key: K, value: V): unknown };

export function remembered<K, V>(known: Memory<K, V>, key: K, make: () => V): V {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as V;
}

/** For what the format requires. */
export function found<T>(value: T | undefined): T {
  if (value === undefined) throw new TypeError("a part of the bundle is missing");
  return value;
}
