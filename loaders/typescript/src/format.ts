/** The bundle as a file: its format number, its digest, and reading it. */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

import { BundleError } from "./errors.js";
import { canonical, parseJson } from "./json.js";
import * as optional from "./optional/index.js";
import type { Document } from "./stored.js";
import { isMap, type Value, type ValueMap, WholeFloat } from "./values.js";

export const FORMAT = 2;

/** The system would not give the file's bytes. */
export class Unreadable extends BundleError {}

export function readBytes(path: string): Uint8Array {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new Unreadable(`cannot read the bundle ${path}: ${(error as Error).message}`);
  }
}

/** Plain or gzipped. `path` is for messages. */
export function parseDocument(content: Uint8Array, path: string): Document {
  try {
    const text = decoded(content);
    return checked(parseJson(text), text, path);
  } catch (error) {
    if (error instanceof BundleError) throw error;
    throw new BundleError(`${path} is damaged: it is not whole JSON; build or copy it again`);
  }
}

/** A shell on Windows writes UTF-16, or UTF-8 with a byte order mark. */
function decoded(content: Uint8Array): string {
  const bytes = content[0] === 0x1f && content[1] === 0x8b ? optional.zlib().gunzipSync(content) : content;
  return new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8", { fatal: true }).decode(bytes);
}

function checked(parsed: Value, text: string, path: string): Document {
  // A formatter may have written every 1 as 1.0.
  const document =
    isMap(parsed) && parsed.format instanceof WholeFloat ? parseJson(canonical(parsed)) : parsed;
  if (!isMap(document) || typeof document.format !== "number" || !Number.isInteger(document.format)) {
    throw new BundleError(`${path} is not a profile bundle; make one with \`profile-compiler build\``);
  }
  if (document.format > FORMAT) {
    const formats = `format ${document.format}, and this loader reads up to ${FORMAT}`;
    throw new BundleError(`${path} has ${formats}; upgrade profile-loader`);
  }
  if (isWhole(document, text)) return document as unknown as Document;
  throw new BundleError(`${path} is damaged: its content does not match its digest; build or copy it again`);
}

/** The compiler's own bytes are mostly canonical but for line ends, and need no encoding again. */
function isWhole({ digest, ...rest }: ValueMap, text: string): boolean {
  if (typeof digest !== "string") return false;
  const member = `"digest":"${digest}"`;
  const asWritten = text.replaceAll("\n", "").replace(`${member},`, "").replace(`,${member}`, "");
  return digest === digestOf(asWritten) || digest === digestOf(canonical(rest));
}

export function digestOf(content: string | Uint8Array): string {
  return `sha256:${createHash("sha256").update(content).digest("hex")}`;
}
