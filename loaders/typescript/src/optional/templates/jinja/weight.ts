/** Pays for a look at all of a value. It stops with the meter, so shared parts cannot stall it. */

import { ITEM, pay } from "../costs.js";
import { asText, Dict, itemsOf, Tuple, type Value, View } from "../values.js";
import type { Given } from "./calls.js";

export function weigh(value: Value): void {
  if (value instanceof Dict) {
    for (const entry of value.entries()) entry.forEach(weigh);
  } else if (Array.isArray(value) || value instanceof Tuple || value instanceof View) {
    const items = itemsOf(value);
    pay(ITEM * items.length);
    items.forEach(weigh);
  } else {
    pay(asText(value)?.length ?? 0);
  }
}

export function weighArguments(given: Given): void {
  given.positional.forEach(weigh);
  given.named.forEach(weigh);
}
