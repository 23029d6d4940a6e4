/** Values as text, as Python's `str` and `repr` give them. docs/templates.md has the table. */

import { floatText } from "../../json.js";
import { ITEM, paid, pay } from "./costs.js";
import { Unsupported } from "./failure.js";
import { asText, Dict, Markup, NO_ELSE, Tuple, Undefined, type Value, View } from "./values.js";

const ESCAPED = /[\\'"\p{C}\p{Z}]/gu;
const SHORT_ESCAPES: Record<string, string> = {
  "\\": "\\\\",
  "\n": "\\n",
  "\r": "\\r",
  "\t": "\\t",
  " ": " ",
};

export function toText(value: Value): string {
  if (value instanceof Undefined && value !== NO_ELSE) throw value.fault();
  return asText(value) ?? (value === NO_ELSE ? "" : repr(value));
}

export function repr(value: Value): string {
  if (typeof value === "string") return quoted(value);
  if (typeof value === "number") return fractionText(value);
  if (typeof value === "bigint") return paid(String(value));
  if (typeof value === "boolean") return value ? "True" : "False";
  if (value === null) return "None";
  if (Array.isArray(value)) return `[${listed(value)}]`;
  if (value instanceof Dict) return `{${value.entries().map(entryText).join(", ")}}`;
  if (value instanceof Tuple) return `(${listed(value.items)}${value.items.length === 1 ? "," : ""})`;
  if (value instanceof Markup) return `Markup(${quoted(value.text)})`;
  if (value instanceof View && value.type !== "range") return `${value.type}([${listed(value.list())}])`;
  if (value instanceof Undefined) return value.type;
  throw new Unsupported(`printing a ${value.type}`);
}

function listed(items: readonly Value[]): string {
  pay(ITEM * items.length);
  return items.map(repr).join(", ");
}

function entryText(entry: readonly Value[]): string {
  return entry.map(repr).join(": ");
}

function quoted(text: string): string {
  const quote = paid(text).includes("'") && !text.includes('"') ? '"' : "'";
  const escape = (sign: string) => {
    if (sign === "'" || sign === '"') return sign === quote ? `\\${sign}` : sign;
    return SHORT_ESCAPES[sign] ?? paid(codeEscape(sign.codePointAt(0) ?? 0));
  };
  return quote + text.replace(ESCAPED, escape) + quote;
}

function codeEscape(code: number): string {
  if (code < 0x100) return `\\x${hex(code, 2)}`;
  return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
}

export function hex(code: number, digits: number): string {
  return code.toString(16).padStart(digits, "0");
}

export function fractionText(number: number): string {
  if (!Number.isFinite(number)) return String(number).toLowerCase().replace("infinity", "inf");
  return floatText(number);
}
