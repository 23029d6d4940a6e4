/** Numbers and text in quotes, as Python reads them. */

import { Unsupported } from "../failure.js";
import type { Token } from "./lexer.js";
import { checkedInteger } from "./numbers.js";

const ESCAPE = /\\(?:([0-7]{1,3})|(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5})|(.))/gs;
const LETTERS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const SIGNS: Record<string, string> = { "\n": "", "\\": "\\", "'": "'", '"': '"' };

export function numberOf({ kind, text }: Token): bigint | number {
  const digits = text.replaceAll("_", "");
  return kind === "integer" ? checkedInteger(BigInt(digits)) : Number(digits);
}

export function unquoted(text: string): string {
  return text.slice(1, -1).replace(ESCAPE, unescaped);
}

function unescaped(whole: string, octal?: string, hexadecimal?: string, sign = ""): string {
  if (octal) return String.fromCodePoint(parseInt(octal, 8));
  if (hexadecimal) return String.fromCodePoint(parseInt(hexadecimal.slice(1), 16));
  if (/[xuUN\x7f-\uffff]/.test(sign)) throw new Unsupported(`the escape \\${sign}`);
  return LETTERS[sign] ?? SIGNS[sign] ?? whole;
}
