/** A bundle file, which may be replaced while it serves. */

import { statSync } from "node:fs";
import { resolve } from "node:path";

import { Bundle, ownerOf } from "./bundle.js";
import { BundleError, quoted } from "./errors.js";
import { digestOf, parseDocument, readBytes, Unreadable } from "./format.js";
import type { Logger, Source, Wanted } from "./source.js";

// File times move in ticks. A file that is younger than this may change again and keep its signature.
const TICK_MS = 20;

export interface Sighting {
  signature: string;
  isSettled: boolean;
}

/** It starts no timer: the first run after each interval looks. */
export class BundleFile implements Source {
  bundle: Bundle;
  error: BundleError | null = null;
  checkedAt: Date;
  readonly #path: string;
  readonly #logger: Logger;
  #seen: Sighting;
  /** Of the bytes that are served, so that a file which was only touched is not parsed again. */
  #hash: string;
  #interval: number;
  #lookedAt = process.uptime();

  constructor(path: string, options: Wanted & { reloadEvery?: number | undefined; logger: Logger }) {
    // Links are not resolved: Kubernetes updates a ConfigMap by swapping one.
    this.#path = resolve(path);
    this.#logger = options.logger;
    this.#interval = options.reloadEvery ?? Infinity;
    this.#seen = sight(this.#path);
    const content = readBytes(this.#path);
    this.#hash = digestOf(content);
    this.bundle = new Bundle(parseDocument(content, this.#path));
    this.checkedAt = this.bundle.loadedAt;
    checkWanted(this.bundle, options, this.#path);
  }

  tick(): void {
    if (this.#interval < Infinity && process.uptime() - this.#lookedAt >= this.#interval) this.#look();
  }

  refresh(): Promise<boolean> {
    return Promise.resolve(this.#look());
  }

  close(): void {
    this.#interval = Infinity;
  }

  #look(): boolean {
    const [before, earlier] = [this.bundle, this.#seen];
    this.#seen = sight(this.#path);
    const hasMoved = this.#seen.signature !== earlier.signature;
    // One that could not be opened may open next time without having changed.
    if (hasMoved || !earlier.isSettled || this.error instanceof Unreadable) this.#read(hasMoved);
    this.#lookedAt = process.uptime();
    this.checkedAt = new Date();
    return this.bundle !== before;
  }

  #read(hasMoved: boolean): void {
    try {
      this.#take(readBytes(this.#path));
      this.error = null;
    } catch (error) {
      if (!(error instanceof BundleError)) throw error;
      if (hasMoved || !this.error) this.#logger.error(`${error.message}; the last good bundle keeps serving`);
      this.error = error;
    }
  }

  #take(content: Uint8Array): void {
    const hash = digestOf(content);
    if (hash === this.#hash) return;
    const fresh = new Bundle(parseDocument(content, this.#path));
    checkCallers(fresh, this.bundle, this.#path);
    if (fresh.digest !== this.bundle.digest) this.bundle = fresh;
    this.#hash = hash;
  }
}

export function sight(path: string): Sighting {
  try {
    const { dev, ino, size, mtimeMs, ctimeMs } = statSync(path);
    return {
      signature: [dev, ino, size, mtimeMs, ctimeMs].join(),
      isSettled: Math.abs(Date.now() - ctimeMs) > TICK_MS,
    };
  } catch {
    return { signature: "", isSettled: true };
  }
}

function checkWanted(bundle: Bundle, { agent, env, company }: Wanted, path: string): void {
  const refusal = (built: string, wanted: string) =>
    new BundleError(`${path} was built for ${built}, not for ${wanted}`);
  if (agent != null && bundle.agent !== agent)
    throw refusal(`the agent ${quoted(bundle.agent)}`, quoted(agent));
  if (company != null && bundle.onlyCompany !== company)
    throw refusal(ownerOf(bundle.onlyCompany), ownerOf(company));
  if (env != null && bundle.env !== env)
    throw refusal(bundle.env ? quoted(bundle.env) : "no environment", quoted(env));
}

function checkCallers(fresh: Bundle, served: Bundle, path: string): void {
  if (fresh.agent !== served.agent || fresh.env !== served.env) {
    throw new BundleError(`${path} is now the bundle of another agent or environment`);
  }
  if (fresh.onlyCompany !== served.onlyCompany) {
    const [now, before] = [ownerOf(fresh.onlyCompany), ownerOf(served.onlyCompany)];
    throw new BundleError(`${path} is now the bundle for ${now}, and was for ${before}`);
  }
}
