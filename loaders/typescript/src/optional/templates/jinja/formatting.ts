/** `"%.2f" % x` and `"{:,.2f}".format(x)`. */

import { paid } from "../costs.js";
import { Fault, Unsupported } from "../failure.js";
import { fractionText, repr, toText } from "../printing.js";
import { pad, sliceOf } from "../text.js";
import { asNumber, Dict, Tuple, unfit, type Value } from "../values.js";
import type { Given } from "./calls.js";
import { fixed, toFraction, truncated } from "./numbers.js";

type Layout = Partial<
  Record<"filler" | "alignment" | "sign" | "width" | "comma" | "decimals" | "type", string>
>;
type Groups = Partial<Record<string, string>>;

const PERCENT = /%(?:\((?<key>[^()]*)\))?(?<flags>[-+ 0]*)(?<width>\d*)(?:\.(?<decimals>\d+))?(?<type>.?)/gs;
const FIELD = /\{\{|\}\}|\{(?<key>\w*)(?:!(?<conversion>[rs]))?(?::(?<layout>[^{}]*))?\}|[{}]/g;
const LAYOUT =
  /^(?:(?<filler>.)?(?<alignment>[<>^]))?(?<sign>[-+ ])?(?<zero>0)?(?<width>\d*)(?<comma>[,_])?(?:\.(?<decimals>\d+))?(?<type>[sdf%])?$/su;

function replaced(text: string, pattern: RegExp, field: (whole: string, groups: Groups) => string): string {
  return text.replace(pattern, (whole, ...rest: unknown[]) => paid(field(whole, rest.at(-1) as Groups)));
}

export function percentFormat(pattern: string, operand: Value): string {
  const unused = operand instanceof Tuple ? operand.items.toReversed() : [operand];
  const text = replaced(pattern, PERCENT, (whole, groups) => {
    if (whole === "%%") return "%";
    const value = groups.key === undefined ? unused.pop() : named(operand, groups.key);
    if (groups.key !== undefined) unused.length = 0;
    return percentField(required(value), groups);
  });
  if (unused.length && !(operand instanceof Dict || Array.isArray(operand))) {
    throw new Fault("a format has fewer fields than values");
  }
  return text;
}

function named(operand: Value, key: string): Value | undefined {
  return operand instanceof Dict ? operand.get(key) : undefined;
}

function required(value: Value | undefined): Value {
  if (value === undefined) throw new Fault("a field of a format has no value");
  return value;
}

function percentField(value: Value, { flags = "", width, decimals, type = "" }: Groups): string {
  const alignment = flags.includes("-") ? "<" : ">";
  if (type === "s" || type === "r") {
    return layText(type === "s" ? toText(value) : repr(value), { alignment, width, decimals });
  }
  const number = asNumber(value);
  if (!(type === "f" || (/[di]/.test(type) && !decimals))) throw new Unsupported(`this use of %${type}`);
  if (number === undefined) throw unfit(`%${type}`, value);
  const zeros = flags.includes("0") && alignment === ">" ? { filler: "0", alignment: "=" } : { alignment };
  const digits = type === "f" ? fixed(toFraction(number), Number(decimals ?? 6)) : String(truncated(number));
  return layNumber(digits, { ...zeros, width, sign: ["+", " "].find((sign) => flags.includes(sign)) });
}

export function bracesFormat(pattern: string, given: Given): string {
  let next = 0;
  return replaced(pattern, FIELD, (whole, { key, conversion, layout }) => {
    if (whole === "{{" || whole === "}}") return whole.slice(1);
    if (key === undefined) throw new Unsupported("this field of `format()`");
    const value = required(
      /^\d*$/.test(key) ? given.positional[key ? Number(key) : next++] : given.named.get(key),
    );
    const converted = conversion ? (conversion === "r" ? repr : toText)(value) : value;
    return layout ? bracesField(converted, layout) : toText(converted);
  });
}

function bracesField(value: Value, written: string): string {
  const layout: Groups | undefined = LAYOUT.exec(written)?.groups;
  if (!layout || (layout.zero && (layout.comma ?? layout.alignment ?? typeof value === "string"))) {
    throw new Unsupported(`the format \`${written}\``);
  }
  const isForText = !layout.sign && !layout.comma && (layout.type ?? "s") === "s";
  if (typeof value === "string" && isForText) return layText(value, layout);
  const number = asNumber(value);
  if (number === undefined) throw unfit(`the format \`${written}\``, value);
  return layNumber(
    digitsOf(number, layout),
    layout.zero ? { ...layout, filler: "0", alignment: "=" } : layout,
  );
}

function digitsOf(number: bigint | number, { type, decimals }: Layout): string {
  if (type === "f") return fixed(toFraction(number), Number(decimals ?? 6));
  if (type === "%") return `${fixed(toFraction(number) * 100, Number(decimals ?? 6))}%`;
  if (typeof number === "bigint" && !decimals && type !== "s") return String(number);
  if (typeof number === "number" && !decimals && !type) return fractionText(number);
  throw new Unsupported("this format of a number", "give it the type `f`");
}

function layText(text: string, { filler, alignment = "<", width, decimals }: Layout): string {
  return pad(decimals ? sliceOf(text, 0, Number(decimals)) : text, Number(width), alignment, filler);
}

function layNumber(digits: string, { filler, alignment = ">", sign = "-", width, comma }: Layout): string {
  const shown = digits.startsWith("-") ? "-" : sign.replace("-", "");
  const size = digits.replace(/^-/, "");
  const grouped = comma ? size.replace(/^\d+/, (whole) => whole.replace(/\B(?=(?:\d{3})+$)/g, comma)) : size;
  if (alignment === "=") return shown + pad(grouped, Number(width) - shown.length, ">", filler);
  return pad(shown + grouped, Number(width), alignment, filler);
}
