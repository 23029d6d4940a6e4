/** `tojson`: Python's JSON, in ASCII, and safe inside HTML. */

import { ITEM, paid, pay, repeated } from "../costs.js";
import { fractionText, hex } from "../printing.js";
import { asText, Dict, itemsOf, Markup, Tuple, unfit, type Value, wholeNumber } from "../values.js";

export function toJson(value: Value, indent: Value): Markup {
  const step = indent === null ? null : (asText(indent) ?? repeated(" ", wholeNumber(indent)));
  return new Markup(escaped(encode(value, step, "\n"), /[<>&']/g));
}

function escaped(text: string, signs: RegExp): string {
  return text.replace(signs, (sign) => paid(`\\u${hex(sign.charCodeAt(0), 4)}`));
}

function encode(value: Value, step: string | null, margin: string): string {
  const below = (item: Value) => encode(item, step, margin + (step ?? ""));
  if (value instanceof Dict) {
    const members = value.entries().map(([key, item]) => `${keyText(key)}: ${below(item)}`);
    return `{${laidOut(members, step, margin)}}`;
  }
  const isList = Array.isArray(value) || value instanceof Tuple;
  return isList ? `[${laidOut(itemsOf(value).map(below), step, margin)}]` : scalarText(value);
}

function laidOut(parts: string[], step: string | null, margin: string): string {
  if (step === null || !parts.length) return parts.join(", ");
  pay(parts.length * (ITEM + margin.length + step.length));
  return margin + step + parts.join(`,${margin}${step}`) + margin;
}

function keyText(key: Value): string {
  return scalarText(asText(key) ?? scalarText(key));
}

function scalarText(value: Value): string {
  const text = asText(value);
  if (text !== undefined) return escaped(JSON.stringify(text), /[\x7f-\uffff]/g);
  if (typeof value === "number" && Number.isFinite(value)) return fractionText(value);
  if (typeof value === "object" && value !== null) throw unfit("`tojson`", value);
  return paid(String(value));
}
