/** Jinja's filters of text. */

import { joined, paid, repeated } from "../costs.js";
import { Fault, Unsupported } from "../failure.js";
import { toText } from "../printing.js";
import { capitalize, center, lengthOf, replace, sliceOf, SPACE, splitLines, strip } from "../text.js";
import { asText, Dict, isTrue, itemsOf, Markup, plainText, Tuple, unfit, type Value } from "../values.js";
import { typeOf, Undefined, wholeNumber } from "../values.js";
import { type Operation, plain, REQUIRED, taking } from "./calls.js";
import { percentFormat } from "./formatting.js";
import { toJson } from "./json.js";
import { escape } from "./operators.js";

const TITLE_WORD = new RegExp(`([^-${SPACE}({[<])([^-${SPACE}({[<]*)`, "gu");

/** Escaped text stays escaped. */
function changed(subject: Value, change: (text: string) => string): Value {
  const text = change(toText(subject));
  return subject instanceof Markup ? new Markup(text) : text;
}

function changing(change: (text: string) => string): Operation {
  return plain((subject) => changed(subject, change));
}

function indent(text: string, margin: string, indentsFirst: boolean, indentsBlank: boolean): string {
  const isIndented = (line: string, index: number) => (index ? indentsBlank || line !== "" : indentsFirst);
  const lines = splitLines(`${text}\n`);
  return lines.map((line, index) => (isIndented(line, index) ? paid(margin) + line : line)).join("\n");
}

function truncate(text: string, length: number, cutsWords: boolean, end: string, leeway: number): string {
  if (length < lengthOf(end) || leeway < 0) throw new Fault("`truncate` is too short for its end");
  if (lengthOf(text) <= length + leeway) return text;
  const kept = sliceOf(text, 0, length - lengthOf(end));
  return (cutsWords || !kept.includes(" ") ? kept : kept.slice(0, kept.lastIndexOf(" "))) + end;
}

function urlQuoted(value: Value): string {
  const quoted = encodeURIComponent(Buffer.from(toText(value)).toString());
  return paid(quoted.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`));
}

function urlEncode(subject: Value): string {
  if (typeof subject !== "object" || subject === null || subject instanceof Markup) {
    return urlQuoted(subject).replaceAll("%2F", "/");
  }
  const pairs = subject instanceof Dict ? subject.entries() : itemsOf(subject).map(itemsOf);
  if (pairs.some((pair) => pair.length !== 2)) throw unfit("`urlencode`", subject);
  const fields = pairs.map((pair) => pair.map(urlQuoted).join("="));
  return joined(fields, "&").replaceAll("%20", "+");
}

export const TEXT_FILTERS: Record<string, Operation> = {
  string: changing((text) => text),
  lower: changing((text) => text.toLowerCase()),
  upper: changing((text) => text.toUpperCase()),
  capitalize: changing(capitalize),
  title: plain((subject) => {
    const word = (_: string, first: string, rest: string) => first.toUpperCase() + rest.toLowerCase();
    return toText(subject).replace(TITLE_WORD, word);
  }),
  trim: taking({ chars: null }, (subject, { chars }) => {
    return changed(subject, (text) => strip(text, chars === null ? null : plainText(chars)));
  }),
  center: taking({ width: 80n }, (subject, { width }) => {
    return changed(subject, (text) => center(text, wholeNumber(width)));
  }),
  indent: taking({ width: 4n, first: false, blank: false }, (subject: Value, { width, first, blank }) => {
    if (asText(subject) === undefined) throw unfit("`indent`", subject);
    const margin = asText(width) ?? repeated(" ", wholeNumber(width));
    return changed(subject, (text) => indent(text, margin, isTrue(first), isTrue(blank)));
  }),
  truncate: taking({ length: 255n, killwords: false, end: "...", leeway: null }, (subject: Value, given) => {
    if (subject instanceof Undefined) throw subject.fault();
    const isText =
      subject instanceof Markup ? escape(given.end).text === given.end : typeof subject === "string";
    if (!isText) throw new Unsupported(`\`truncate\` on a ${typeOf(subject)}`);
    const [length, leeway] = [wholeNumber(given.length), wholeNumber(given.leeway ?? 5n)];
    return changed(subject, (text) =>
      truncate(text, length, isTrue(given.killwords), plainText(given.end), leeway),
    );
  }),
  replace: taking({ old: REQUIRED, new: REQUIRED, count: null }, (subject, given) => {
    return replace(toText(subject), toText(given.old), toText(given.new), wholeNumber(given.count ?? -1n));
  }),
  format: (subject, { positional, named }) => {
    if (positional.length && named.size)
      throw new Fault("`format` takes values with names or without, not both");
    return percentFormat(plainText(subject), named.size ? new Dict(named) : new Tuple(positional));
  },
  wordcount: plain((subject) => BigInt(toText(subject).match(/[\p{L}\p{N}_]+/gu)?.length ?? 0)),
  urlencode: plain(urlEncode),
  tojson: taking({ indent: null }, (subject, given) => toJson(subject, given.indent)),
  safe: plain((subject) => new Markup(toText(subject))),
  e: plain(escape),
  escape: plain(escape),
  forceescape: plain((subject) => escape(toText(subject))),
};
