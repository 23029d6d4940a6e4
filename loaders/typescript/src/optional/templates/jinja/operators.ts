/** The operators of arithmetic, which also join, repeat and format. */

import { ITEM, paid, pay, repeated, STEP } from "../costs.js";
import { toText } from "../printing.js";
import { asNumber, asText, itemsOf, Markup, Tuple, unfit, type Value } from "../values.js";
import { areSequences } from "./comparing.js";
import { percentFormat } from "./formatting.js";
import { calculate } from "./numbers.js";
import { weigh } from "./weight.js";

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  "'": "&#39;",
  '"': "&#34;",
};

export function operate(operator: string, left: Value, right: Value): Value {
  pay(STEP);
  const [one, other] = [asNumber(left), asNumber(right)];
  if (one !== undefined && other !== undefined) return calculate(operator, one, other);
  [left, right].forEach(weigh);
  const result = ofOthers(operator, left, right);
  if (result === undefined) throw unfit(`\`${operator}\``, left, right);
  return result;
}

function ofOthers(operator: string, left: Value, right: Value): Value | undefined {
  if (operator === "+") return add(left, right);
  if (operator === "*") return repeat(left, right) ?? repeat(right, left);
  return operator === "%" && typeof left === "string" ? percentFormat(left, right) : undefined;
}

function add(left: Value, right: Value): Value | undefined {
  if (typeof left === "string" && typeof right === "string") return left + right;
  if (areSequences(left, right)) return like(left, [...itemsOf(left), ...itemsOf(right)]);
  const areTexts = asText(left) !== undefined && asText(right) !== undefined;
  return areTexts ? new Markup(escape(left).text + escape(right).text) : undefined;
}

function repeat(value: Value, count: Value): Value | undefined {
  const times = asNumber(count);
  if (typeof times !== "bigint") return undefined;
  if (typeof value === "string") return repeated(value, Number(times));
  if (!Array.isArray(value) && !(value instanceof Tuple)) return undefined;
  const items = itemsOf(value);
  const length = items.length * Number(times);
  pay(ITEM * length);
  return like(
    value,
    Array.from({ length }, (_, index) => items[index % items.length] ?? null),
  );
}

export function like(model: Value, items: Value[]): Value {
  return model instanceof Tuple ? new Tuple(items) : items;
}

export function escape(value: Value): Markup {
  if (value instanceof Markup) return value;
  return new Markup(toText(value).replace(/[&<>'"]/g, (sign) => paid(ENTITIES[sign] ?? sign)));
}

export function signed(operator: string, operand: Value): Value {
  const number = asNumber(operand);
  if (number === undefined) throw unfit(`\`${operator}\``, operand);
  return operator === "-" ? -number : number;
}
