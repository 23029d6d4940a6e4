/** Jinja's filters of numbers. */

import { Unsupported } from "../failure.js";
import { strip } from "../text.js";
import { asNumber, asText, Undefined, unfit, type Value, wholeNumber } from "../values.js";
import { type Operation, plain, taking } from "./calls.js";
import { calculate, checkedInteger, fixed, toFraction, truncated } from "./numbers.js";

const DIGITS = "\\d+(?:_\\d+)*";
const INTEGER = new RegExp(`^[+-]?${DIGITS}$`);
const FRACTION = new RegExp(
  `^[+-]?(?:${DIGITS}(?:\\.(?:${DIGITS})?)?|\\.${DIGITS})(?:e[+-]?${DIGITS})?$`,
  "i",
);
// Python reads these as numbers too.
const UNUSUAL = /^[+-]?(?:inf|infinity|nan)$|(?![0-9])\p{Nd}/iu;
const MOST_DIGITS = 1000;

/** Undefined if it is no number, and no text of one. */
function numberIn(subject: Value, keepsIntegers: boolean): bigint | number | undefined {
  if (subject instanceof Undefined) throw subject.fault();
  const text = asText(subject);
  if (text === undefined) return asNumber(subject);
  const written = strip(text);
  if (UNUSUAL.test(written)) throw new Unsupported("reading `inf`, `nan` or other digits than 0 to 9");
  const digits = written.replaceAll("_", "");
  if (keepsIntegers && digits.length < MOST_DIGITS && INTEGER.test(written))
    return checkedInteger(BigInt(digits));
  return FRACTION.test(written) ? Number(digits) : undefined;
}

function round(subject: Value, decimals: number, method: Value): Value {
  const number = asNumber(subject);
  if (number === undefined) throw unfit("`round`", subject);
  if (method === "common") {
    return typeof number === "bigint" && decimals >= 0 ? number : Number(fixed(toFraction(number), decimals));
  }
  if (method !== "ceil" && method !== "floor") throw unfit("`round`", subject, method);
  const scale = calculate("**", 10n, BigInt(decimals));
  return calculate("/", truncated(Math[method](toFraction(calculate("*", number, scale)))), scale);
}

export const NUMBER_FILTERS: Record<string, Operation> = {
  abs: plain((subject) => {
    const number = asNumber(subject);
    if (number === undefined) throw unfit("`abs`", subject);
    return typeof number === "number" ? Math.abs(number) : number < 0n ? -number : number;
  }),
  int: taking({ default: 0n, base: 10n }, (subject, given) => {
    if (given.base !== 10n) throw new Unsupported("`int` with a base");
    const number = numberIn(subject, true);
    return number === undefined ? given.default : truncated(number);
  }),
  float: taking({ default: 0 }, (subject, given) => {
    const number = numberIn(subject, false);
    return number === undefined ? given.default : toFraction(number);
  }),
  round: taking({ precision: 0n, method: "common" }, (subject, { precision, method }) => {
    return round(subject, wholeNumber(precision), method);
  }),
};
