/** Text as Python sees it: by code point, and with its own white space, line ends and title case. */

import { joined, pay, repeated } from "./costs.js";
import { Unsupported } from "./failure.js";

export const SPACE = "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";
const ONE_SPACE = new RegExp(`[${SPACE}]`);
// eslint-disable-next-line no-control-regex -- Python ends a line at these.
const LINE_END = /(\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029])/;
const SURROGATE = /[\ud800-\udfff]/;

/** Indexed by code point. */
export function charactersOf(text: string): string | string[] {
  pay(text.length >> 8);
  if (!SURROGATE.test(text)) return text;
  pay(text.length);
  return Array.from(text);
}

export function lengthOf(text: string): number {
  return charactersOf(text).length;
}

export function sliceOf(text: string, start: number, end?: number): string {
  const part = charactersOf(text).slice(start, end);
  return typeof part === "string" ? part : part.join("");
}

export function strip(text: string, signs: string | null = null, sides = "both"): string {
  const [all, set] = signs === null ? [text, null] : [charactersOf(text), new Set(signs)];
  const goes = (index: number) => set?.has(all[index] ?? "") ?? ONE_SPACE.test(all[index] ?? "");
  let start = 0;
  let end = all.length;
  while (sides !== "right" && start < end && goes(start)) start++;
  while (sides !== "left" && start < end && goes(end - 1)) end--;
  return signs === null ? text.slice(start, end) : sliceOf(text, start, end);
}

export function splitLines(text: string, keepsEnds = false): string[] {
  const parts = text.split(LINE_END);
  const lines = parts.flatMap((part, at) => (at % 2 ? [] : part + (keepsEnds ? (parts[at + 1] ?? "") : "")));
  return parts.at(-1) === "" ? lines.slice(0, -1) : lines;
}

/** At the first `most` separators; at all of them if that is negative. */
export function splitAt(text: string, separator: string, most: number): string[] {
  const parts = separator ? text.split(separator) : ["", ...Array.from(text), ""];
  const isWhole = most < 0 || most >= parts.length;
  return isWhole ? parts : [...parts.slice(0, most), parts.slice(most).join(separator)];
}

export function replace(text: string, old: string, fresh: string, most: number): string {
  return joined(splitAt(text, old, most), fresh);
}

export function capitalize(text: string): string {
  const [first = ""] = text;
  return titleCase(first) + text.toLowerCase().slice(first.toLowerCase().length);
}

function titleCase(letter: string): string {
  const changes = /\p{Changes_When_Titlecased}/u;
  if (!changes.test(letter)) return letter;
  const upper = letter.toUpperCase();
  if (lengthOf(upper) === 1 && !changes.test(upper)) return upper;
  if (/[ßﬀ-ﬆ]/.test(letter)) return capitalize(upper);
  throw new Unsupported("the title case of a letter that stands for two");
}

/** `alignment` is one of `<`, `>` and `^`. */
export function pad(text: string, width: number, alignment: string, filler = " "): string {
  const room = Math.max(width - lengthOf(text), 0);
  const before = { "<": 0, ">": room }[alignment] ?? Math.floor(room / 2);
  return repeated(filler, before) + text + repeated(filler, room - before);
}

/** Unlike `^` in a format, it puts an odd space first when the width is odd. */
export function center(text: string, width: number, filler = " "): string {
  const isUneven = width % 2 === 1 && lengthOf(text) % 2 === 0 && width > lengthOf(text);
  return pad(isUneven ? filler + text : text, width, "^", filler);
}
