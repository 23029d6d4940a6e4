/** `a.b`, `a[b]` and `a[b:c]`. A map's key beats a method of that name. */

import { ITEM, pay } from "../costs.js";
import { Fault, Unsupported } from "../failure.js";
import { charactersOf } from "../text.js";
import { asNumber, asText, Dict, Markup, NO_ELSE, Special, Tuple, Undefined, unfit } from "../values.js";
import { type Value, View, wholeNumber } from "../values.js";
import { methodOf } from "./methods.js";
import { like } from "./operators.js";

type Bound = number | undefined;

export function member(owner: Value, key: Value): Value {
  pay(ITEM + (asText(key)?.length ?? 0));
  if (owner === NO_ELSE) throw NO_ELSE.fault();
  if (owner instanceof Undefined) return owner;
  const found = owner instanceof Dict ? owner.get(key) : undefined;
  if (found !== undefined) return found;
  const name = asText(key);
  const other = name === undefined ? itemAt(owner, key) : attributeOf(owner, name);
  return other === undefined ? new Undefined(name ?? "an item") : other;
}

function attributeOf(owner: Value, name: string): Value | undefined {
  const attribute = owner instanceof Special ? owner.attribute(name) : undefined;
  return attribute === undefined ? methodOf(owner, name) : attribute;
}

function itemAt(owner: Value, key: Value): Value | undefined {
  const index = asNumber(key);
  return typeof index === "bigint" ? sequenceOf(owner)?.at(Number(index)) : undefined;
}

function sequenceOf(owner: Value): string | readonly Value[] | undefined {
  if (typeof owner === "string") return charactersOf(owner);
  if (owner instanceof Markup || (owner instanceof View && owner.type === "range")) {
    throw new Unsupported(`a part of a ${owner.type}`);
  }
  if (owner instanceof Tuple) return owner.items;
  return Array.isArray(owner) ? owner : undefined;
}

export function slice(owner: Value, bounds: readonly Value[]): Value {
  if (owner instanceof Undefined && owner !== NO_ELSE) return owner;
  if (owner instanceof Markup) return new Markup(slice(owner.text, bounds) as string);
  const sequence = sequenceOf(owner);
  if (sequence === undefined) throw unfit("a slice", owner);
  const [start, end, step = 1] = bounds.map((bound) => (bound === null ? undefined : wholeNumber(bound)));
  const part = step === 1 ? sequence.slice(start, end) : stepped(sequence, start, end, step);
  pay(part.length);
  if (typeof part === "string") return part;
  return typeof owner === "string" ? (part as string[]).join("") : like(owner, [...part]);
}

function stepped(all: string | readonly Value[], start: Bound, end: Bound, step: number): Value[] {
  if (step === 0) throw new Fault("a slice has a step of 0");
  pay(all.length);
  // Seen from the other end, position -1 is 0.
  const mirrored = (bound: Bound) => (bound === undefined || step > 0 ? bound : -1 - bound);
  const items = step > 0 ? Array.from(all) : Array.from(all).reverse();
  return items.slice(mirrored(start), mirrored(end)).filter((_, index) => index % step === 0);
}
