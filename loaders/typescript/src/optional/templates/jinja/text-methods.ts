/** The methods of text that the Python loader allows. */

import { caseFold } from "../../../names.js";
import { joined, pay } from "../costs.js";
import { Fault, Unsupported } from "../failure.js";
import { capitalize, center, lengthOf, pad, replace, SPACE, splitAt, splitLines, strip } from "../text.js";
import { isTrue, itemsOf, plainText, Tuple, type Value, wholeNumber } from "../values.js";
import { type Operation, plain, REQUIRED, table, taking } from "./calls.js";
import { bracesFormat } from "./formatting.js";

type Method = Operation<string>;

const WORD = new RegExp(`[^${SPACE}]+`, "g");

export function isLower(text: string): boolean {
  return /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
}

export function isUpper(text: string): boolean {
  return /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);
}

function withText(run: (text: string, other: string) => Value): Method {
  return taking({ other: REQUIRED }, (text: string, { other }) => run(text, plainText(other)));
}

function stripping(sides: string): Method {
  return taking({ signs: null }, (text: string, { signs }) => {
    return strip(text, signs === null ? null : plainText(signs), sides);
  });
}

function padding(run: (text: string, width: number, filler: string) => string): Method {
  return taking({ width: REQUIRED, filler: " " }, (text: string, { width, filler }) => {
    if (lengthOf(plainText(filler)) !== 1) throw new Fault("the filler must be one character");
    return run(text, wholeNumber(width), plainText(filler));
  });
}

function atEdge(has: (text: string, part: string) => boolean): Method {
  return taking({ parts: REQUIRED }, (text: string, { parts }) => {
    return (parts instanceof Tuple ? parts.items : [parts]).some((part) => has(text, plainText(part)));
  });
}

function allOf(signs: string): Method {
  const other = new RegExp(`[^${signs}]`, "u");
  return plain((text) => text !== "" && !other.test(text));
}

/** JavaScript cannot tell which of these signs Python counts. */
function allDigits(text: string): boolean {
  if (/[\p{Nl}\p{No}\p{Script=Han}]/u.test(text)) throw new Unsupported("asking whether ² or 三 is a number");
  return /^\p{Nd}+$/u.test(text);
}

function position(text: string, index: number): bigint {
  return BigInt(index < 0 ? index : lengthOf(text.slice(0, index)));
}

function backwards(text: string): string {
  return Array.from(text).reverse().join("");
}

function separator(given: Value): string {
  if (given === "") throw new Fault("the separator is empty");
  return plainText(given);
}

function split(text: string, at: Value, most: number): string[] {
  pay(text.length);
  if (at !== null) return splitAt(text, separator(at), most);
  const words: string[] = [];
  for (const word of text.matchAll(WORD)) {
    if (words.length === most) return [...words, text.slice(word.index)];
    words.push(word[0]);
  }
  return words;
}

function splitFromEnd(text: string, at: Value, most: number): string[] {
  const parts = split(backwards(text), at === null ? null : backwards(plainText(at)), most);
  return parts.map(backwards).reverse();
}

function splitting(run: typeof split): Method {
  return taking({ sep: null, maxsplit: -1n }, (text: string, { sep, maxsplit }) => {
    return run(text, sep, wholeNumber(maxsplit));
  });
}

function partition(text: string, at: string, index: number, whole: string[]): Tuple {
  const end = index + separator(at).length;
  return new Tuple(index < 0 ? whole : [text.slice(0, index), at, text.slice(end)]);
}

export const TEXT_METHODS = table<Method>({
  lower: plain((text) => text.toLowerCase()),
  upper: plain((text) => text.toUpperCase()),
  capitalize: plain(capitalize),
  title: plain((text) => text.replace(/\p{Cased}+/gu, capitalize)),
  casefold: plain(caseFold),
  strip: stripping("both"),
  lstrip: stripping("left"),
  rstrip: stripping("right"),
  center: padding(center),
  ljust: padding((text, width, filler) => pad(text, width, "<", filler)),
  rjust: padding((text, width, filler) => pad(text, width, ">", filler)),
  zfill: taking({ width: REQUIRED }, (text: string, { width }) => {
    const sign = /^[+-]?/.exec(text)?.[0] ?? "";
    return sign + pad(text.slice(sign.length), wholeNumber(width) - sign.length, ">", "0");
  }),
  startswith: atEdge((text, part) => text.startsWith(part)),
  endswith: atEdge((text, part) => text.endsWith(part)),
  removeprefix: withText((text, part) => (text.startsWith(part) ? text.slice(part.length) : text)),
  removesuffix: withText((text, part) =>
    text.endsWith(part) ? text.slice(0, text.length - part.length) : text,
  ),
  count: withText((text, part) => BigInt(splitAt(text, part, -1).length - 1)),
  find: withText((text, part) => position(text, text.indexOf(part))),
  rfind: withText((text, part) => {
    pay(text.length * part.length);
    return position(text, text.lastIndexOf(part));
  }),
  index: withText((text, part) => {
    if (!text.includes(part)) throw new Fault("there is no such text");
    return position(text, text.indexOf(part));
  }),
  partition: withText((text, at) => partition(text, at, text.indexOf(at), [text, "", ""])),
  rpartition: withText((text, at) => {
    pay(text.length * at.length);
    return partition(text, at, text.lastIndexOf(at), ["", "", text]);
  }),
  split: splitting(split),
  rsplit: splitting(splitFromEnd),
  splitlines: taking({ keepends: false }, (text: string, { keepends }) => splitLines(text, isTrue(keepends))),
  replace: taking({ old: REQUIRED, fresh: REQUIRED, count: -1n }, (text: string, { old, fresh, count }) => {
    return replace(text, plainText(old), plainText(fresh), wholeNumber(count));
  }),
  join: taking({ items: REQUIRED }, (text: string, { items }) => joined(itemsOf(items).map(plainText), text)),
  format: bracesFormat,
  isalpha: allOf("\\p{L}"),
  isalnum: allOf("\\p{L}\\p{N}"),
  isspace: allOf(SPACE),
  isdigit: plain(allDigits),
  isnumeric: plain(allDigits),
  islower: plain(isLower),
  isupper: plain(isUpper),
});
