/** What every kind of store has in common, and the plainest: a folder. */

import { createReadStream } from "node:fs";
import { isIPv4 } from "node:net";
import { join } from "node:path";
import { getSystemErrorMap } from "node:util";

import { BundleError } from "../../errors.js";

const TIMEOUT_MILLISECONDS = 10_000;
const BYTES_PER_TIMEOUT = 10 << 20;

export interface Found {
  content: Buffer;
  etag?: string | undefined;
}

/** No error holds a credential, or words that a server chose, for it may echo one. */
export interface Store {
  /** Null if the file still has this ETag. */
  read(name: string, limit: number, etag?: string): Promise<Found | null>;
}

export class Folder implements Store {
  constructor(private readonly path: string) {}

  async read(name: string, limit: number): Promise<Found> {
    try {
      return { content: await gather(createReadStream(join(this.path, name)), name, limit) };
    } catch (error) {
      throw codeOf(error) === "ENOENT" ? missing(name) : unreadable(name, error);
    }
  }
}

/** For a whole transfer, however its bytes trickle. */
export function deadlineFor(size: number): AbortSignal {
  return AbortSignal.timeout(TIMEOUT_MILLISECONDS * (1 + Math.floor(size / BYTES_PER_TIMEOUT)));
}

export async function gather(chunks: AsyncIterable<Buffer>, name: string, limit: number): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    size += chunk.length;
    if (size > limit) {
      throw new BundleError(`${name} is too large: it has more than ${limit.toLocaleString("en")} bytes`);
    }
  }
  return Buffer.concat(parts);
}

export function missing(name: string): BundleError {
  return new BundleError(`${name} is missing`);
}

/** `cause` is our own words, or an error. */
export function unreadable(name: string, cause: unknown): BundleError {
  if (cause instanceof BundleError) return cause;
  return new BundleError(`cannot read ${name}: ${typeof cause === "string" ? cause : causeOf(cause)}`);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/** Never the error's own message, which can quote an address. */
export function causeOf(error: unknown): string {
  const { code, errno, name } = error as NodeJS.ErrnoException;
  const known = [...getSystemErrorMap()].find(([number, [word]]) => number === errno || word === code);
  return known?.[1][1] ?? `the request failed (${code ?? name})`;
}

export function isLoopback({ hostname }: URL): boolean {
  return isIPv4(hostname) ? hostname.startsWith("127.") : hostname === "localhost" || hostname === "[::1]";
}

/** Whether someone on the network could change what comes from there. */
export function isExposed(url: URL): boolean {
  return url.protocol === "http:" && !isLoopback(url);
}
