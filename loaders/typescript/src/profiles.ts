/** The object that an application holds. Start at `resolve`: caller, select, assemble, run. */

import { existsSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { assemble } from "./assemble.js";
import type { Bundle } from "./bundle.js";
import { type Caller, identify, inherit } from "./caller.js";
import { type BundleError, DataError } from "./errors.js";
import { BundleFile } from "./file.js";
import { byCodePoint, caseFold } from "./names.js";
import * as optional from "./optional/index.js";
import { type OutcomeRecord, outcome, type Sink, sinkOf } from "./optional/log.js";
import {
  type AnyData,
  type CallerOptions,
  checkLoadOptions,
  checkOptions,
  type Id,
  type LoadOptions,
  type ResolveOptions,
} from "./options.js";
import { describe, type Profile, Run } from "./run.js";
import { isServed, select, visibleScopes } from "./select.js";
import type { Logger, Source } from "./source.js";
import { Supplies } from "./supplies.js";
import { isMap, kindOf } from "./values.js";

/** What is served, and how the last look for something newer went. */
export interface Status {
  readonly digest: string;
  /** These two are null for a plain file. */
  readonly serial: number | null;
  readonly commit: string | null;
  readonly loadedAt: Date;
  /** When the last look ended, well or not. */
  readonly checkedAt: Date;
  readonly error: BundleError | null;
}

/** Reads a bundle or a channel. Rejects with BundleError if it is missing, damaged, too new, or another's. */
export async function load<T extends object = AnyData>(
  source: string | URL,
  options: LoadOptions = {},
): Promise<Profiles<T>> {
  checkLoadOptions(options);
  const { reloadEvery, onEvent } = options;
  const logger = options.logger ?? console;
  if (reloadEvery != null && !(typeof reloadEvery === "number" && reloadEvery >= 0)) {
    throw new DataError("reloadEvery must be a number of seconds, 0 or more");
  }
  const opened = await open(addressOf(source), { ...options, logger });
  return new Profiles(opened, new Supplies(options), onEvent ? sinkOf(onEvent, logger) : undefined);
}

function addressOf(source: string | URL): string {
  if (source instanceof URL) return source.protocol === "file:" ? fileURLToPath(source) : source.href;
  if (typeof source !== "string")
    throw new DataError(`load takes a path or an address, not ${kindOf(source)}`);
  return source;
}

function open(address: string, options: LoadOptions & { logger: Logger }): Source | Promise<Source> {
  const { trust, cache, headers } = options;
  const isAddress = address.includes("://") || (/\?|^https?:/i.test(address) && !existsSync(address));
  const isChannel = isAddress || isFolder(address) || (trust ?? cache ?? headers) != null;
  return isChannel ? optional.channel().follow(address, options) : new BundleFile(address, options);
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

// Polling ends with the object, even if the application never calls `close`.
const abandoned = new FinalizationRegistry<Source>((source) => source.close());

/** Made by `load`. One object serves the whole process. */
export class Profiles<T extends object = AnyData> {
  readonly #source: Source;
  readonly #supplies: Supplies;
  readonly #send: Sink | undefined;
  #served: Bundle;

  /** @internal */
  constructor(source: Source, supplies: Supplies, send: Sink | undefined) {
    this.#source = source;
    this.#supplies = supplies;
    this.#send = send;
    this.#served = source.bundle;
    abandoned.register(this, source);
  }

  /** The user's, company's or agent's default. */
  resolve(options?: ResolveOptions): Promise<Run<T>>;
  /** The profile of that id, slug or name; without one, the default. */
  resolve(profile: Id | null | undefined, options?: ResolveOptions): Promise<Run<T>>;
  async resolve(first?: Id | ResolveOptions | null, second?: ResolveOptions): Promise<Run<T>> {
    const [request, options = {}] = isMap(first) && !second ? [null, first] : [first as Id | null, second];
    checkOptions("resolve", options);
    const bundle = this.#current(); // Read once, so that no run mixes two versions.
    const caller = callerOf(bundle, options);
    const choice = select(bundle, caller, request, Boolean(options.fallback));
    const assembly = assemble(bundle, caller, choice.entry);
    if (choice.entry?.integrations || choice.entry?.computed) {
      await new (optional.sources().Sources)(assembly, this.#supplies).fill();
    }
    const run = new Run<T>(choice, assembly, this.#supplies);
    if (this.#send) await this.#send(run.record);
    return run;
  }

  /** The profiles that this caller can ask for now: highest priority first, then by name. */
  available(options: CallerOptions = {}): Profile[] {
    checkOptions("available", options);
    const bundle = this.#current();
    const caller = identify(bundle, options);
    const entries = visibleScopes(bundle, caller).flatMap((scope) => [...scope.slugs.values()]);
    const offered = entries.filter((entry) => isServed(entry, caller));
    return offered.map((entry) => describe(entry.stored)).sort(forAPicker);
  }

  /** Sends a run's outcome to `onEvent`, and gives the event. Any process can, at any time. */
  async report(
    runId: string,
    metrics: Readonly<Record<string, number | boolean>> = {},
  ): Promise<OutcomeRecord> {
    const event = outcome(runId, metrics);
    await this.#send?.(event);
    return event;
  }

  get status(): Status {
    const { bundle, checkedAt, error } = this.#source;
    const { serial = null, commit = null } = bundle.release ?? {};
    return { digest: bundle.digest, serial, commit, loadedAt: bundle.loadedAt, checkedAt, error };
  }

  /** The same as `status.error`. */
  get reloadError(): BundleError | null {
    return this.#source.error;
  }

  /** Looks now, and tells whether anything changed. A failure goes to `status.error`. */
  refresh(): Promise<boolean> {
    return this.#source.refresh();
  }

  /** Decrypts every secrets file now. Rejects with SecretError, which names those that fail. */
  checkSecrets(): Promise<void> {
    return this.#supplies.vault.check(Object.values(this.#current().secretFiles));
  }

  /** Stops looking for changes. What is loaded keeps serving. */
  close(): void {
    this.#source.close();
  }

  #current(): Bundle {
    this.#source.tick?.();
    const { bundle } = this.#source;
    if (bundle !== this.#served) this.#supplies.forgetSecretsNotIn(bundle);
    return (this.#served = bundle);
  }
}

function callerOf(bundle: Bundle, options: ResolveOptions): Caller {
  const own = identify(bundle, options);
  return options.parent == null
    ? own
    : inherit(bundle, own, Run.asParent(options.parent), options.now != null);
}

function forAPicker(one: Profile, other: Profile): number {
  const byName = () => byCodePoint(caseFold(one.name), caseFold(other.name));
  return other.priority - one.priority || byName() || byCodePoint(one.slug, other.slug);
}
