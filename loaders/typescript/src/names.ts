/** When two names mean the same thing, and which comes first. */

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
const PLAIN = /^[ -~]*$/;
const DOTLESS_I = "\u0131";

/** Names and slugs match ignoring case, outer spaces, and how an accent is encoded. */
export function fold(name: string): string {
  if (PLAIN.test(name)) return name.trim().toLowerCase();
  return caseFold(strip(name.replaceAll("\xa0", " ")).normalize("NFD")).normalize("NFC");
}

/** Unicode's full case folding, which JavaScript lacks. Each letter goes alone, so that no sigma is final. */
export function caseFold(text: string): string {
  return Array.from(text, foldLetter).join("");
}

function foldLetter(letter: string): string {
  if (letter === DOTLESS_I) return letter;
  const upper = letter.toLowerCase().toUpperCase();
  const isCherokee = upper >= "\u13a0" && upper <= "\u13f5";
  return isCherokee ? upper : upper.toLowerCase();
}

/** Without outer white space as Python knows it, which is not quite that of `trim`. */
export function strip(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && isSpace(text.charAt(start))) start++;
  while (end > start && isSpace(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

function isSpace(letter: string): boolean {
  return "\x1c\x1d\x1e\x1f\x85".includes(letter) || (letter !== "\ufeff" && letter.trim() === "");
}

/** Ids match exactly, but UUIDs ignore case. */
export function identity(text: string): string {
  return text.length === 36 && UUID.test(text) ? text.toLowerCase() : text;
}

/** For `sort`, which by itself compares UTF-16 units. */
export function byCodePoint(one: string, other: string): number {
  let at = 0;
  while (at < one.length && one.charCodeAt(at) === other.charCodeAt(at)) at++;
  return (one.codePointAt(at) ?? -1) - (other.codePointAt(at) ?? -1);
}
