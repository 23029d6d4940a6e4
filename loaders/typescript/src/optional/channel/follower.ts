/** Following a channel: the newest release that passes every check is served, whatever else happens. */

import { statSync } from "node:fs";
import { join } from "node:path";

import type { Bundle } from "../../bundle.js";
import { BundleError, DataError } from "../../errors.js";
import type { ChannelOptions, Logger, Source, Wanted } from "../../source.js";
import { Acceptance, checkFollows, type Choice, type Served, under, unpack } from "./acceptance.js";
import { type Address, parseAddress } from "./address.js";
import { Cache, fileName } from "./cache.js";
import { toLine, trustedKeys } from "./envelope.js";
import { MANIFEST, MAX_MANIFEST_BYTES } from "./manifest.js";
import { awaited, poll } from "./polling.js";
import type { Store } from "./store.js";

type Options = Wanted & ChannelOptions & { reloadEvery?: number | undefined; logger: Logger };

const BY_ITS_PATH = "load it by its path, without trust, cache or headers, which are for a channel";
const WHERE = " (a channel is DEST/ENV, as `publish` prints it)";

export async function follow(source: string, options: Options): Promise<Source> {
  const address = parseAddress(source);
  if (address.isFolder && isFile(address.name)) {
    throw new DataError(`${address.name} is a plain file; ${BY_ITS_PATH}`);
  }
  if (options.trust == null && address.isExposed) {
    throw new BundleError(`${address.name} is read over plain HTTP; use HTTPS, or pass \`trust\``);
  }
  const follower = new Follower(address, options);
  await follower.start(options.reloadEvery);
  return follower;
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

class Follower implements Source {
  error: BundleError | null = null;
  checkedAt = new Date();
  private readonly name: string;
  private readonly acceptance: Acceptance;
  private readonly store: Store;
  private readonly cache: Cache | undefined;
  private readonly logger: Logger;
  private served: Served | undefined;
  private etag: string | undefined;
  private lastLook = Promise.resolve(true);
  private nextLook: Promise<boolean> | undefined;
  private stopPolling: (() => void) | undefined;

  constructor(address: Address, { agent, env, company, trust, cache, headers, logger }: Options) {
    const keys = trust == null ? null : trustedKeys(trust);
    this.name = address.name;
    this.acceptance = new Acceptance({ agent, env, company }, keys, address.lastPart);
    this.store = address.open(headers);
    this.cache =
      cache == null ? undefined : new Cache(join(cache, fileName(this.name, { agent, company }, keys ?? [])));
    this.logger = logger;
  }

  get bundle(): Bundle {
    return (this.served as Served).bundle;
  }

  async start(interval: number | undefined): Promise<void> {
    const cacheFault = this.cache ? await this.startFrom(this.cache) : "";
    await awaited(this.lookInTurn());
    if (!this.served) {
      const hint = this.error?.message.endsWith(`${MANIFEST} is missing`) ? WHERE : "";
      throw new BundleError(`cannot read the bundle ${this.error?.message}${hint}${cacheFault}`);
    }
    if (interval != null) this.stopPolling = poll(() => this.lookInTurn(), interval);
  }

  async refresh(): Promise<boolean> {
    const before = this.served;
    await awaited(this.lookInTurn());
    return this.served !== before;
  }

  close(): void {
    this.stopPolling?.();
  }

  /** Gives what to say of the cache, should the store fail too. */
  private async startFrom(own: Cache): Promise<string> {
    const neighbours = await own.neighbours();
    const faults: string[] = [];
    for (const cache of [own, ...neighbours]) {
      const fault = await faultOf(() => this.takeIfNewer(cache));
      if (fault) faults.push(`; and ${cache.name} is of no use: ${fault}`);
    }
    if (neighbours.length > 0) own.forget(); // It may be behind them.
    return faults[0] ?? `; and ${own.name} does not exist yet`;
  }

  private async takeIfNewer(cache: Cache): Promise<void> {
    const cached = await this.readCache(cache);
    if (cached && cached[0].manifest.release.serial > (this.served?.manifest.release.serial ?? 0)) {
      this.served = await unpack(...cached);
    }
  }

  /** One look at a time. All who ask during one share the next, so none gets an answer from before it asked. */
  private lookInTurn(): Promise<boolean> {
    return (this.nextLook ??= this.lastLook.then(() => {
      this.nextLook = undefined;
      return (this.lastLook = this.look());
    }));
  }

  /** Whether the store gave a good answer. */
  private async look(): Promise<boolean> {
    const storeFault = await faultOf(() => this.update());
    const cacheFault = await faultOf(() => this.keepCache());
    const faults = [storeFault && `${this.name}: ${storeFault}`, cacheFault];
    await faultOf(() => this.note(faults.filter(Boolean).join("; and "))); // The logger may throw.
    return !storeFault;
  }

  private note(fault: string): void {
    const isNews = fault && fault !== this.error?.message;
    this.error = fault ? new BundleError(fault) : null;
    this.checkedAt = new Date();
    if (isNews && this.served) {
      this.logger.error(`${fault}; release ${this.served.manifest.release.serial} keeps serving`);
    }
  }

  private async update(): Promise<void> {
    const found = await this.store.read(MANIFEST, MAX_MANIFEST_BYTES, this.etag);
    if (!found) return;
    const manifest = this.acceptance.open(found.content);
    const current = this.served?.manifest.release;
    if (current) checkFollows(manifest.release, current);
    if (manifest.release.serial !== current?.serial) {
      this.served = await this.fetch(this.acceptance.choose(manifest, this.served));
      this.cache?.forget();
    }
    // Only now, so that a release that failed is tried again.
    this.etag = found.etag;
  }

  private async fetch(choice: Choice): Promise<Served> {
    const { ref } = choice;
    if (ref.sha256 === this.served?.ref.sha256 && ref.size === this.served.ref.size) {
      return under(choice, this.served);
    }
    const found = await this.store.read(ref.name, ref.maxStoredBytes);
    return unpack(choice, found?.content ?? Buffer.alloc(0));
  }

  /** It is trusted no more than the store. */
  private async readCache(cache: Cache): Promise<[Choice, Buffer] | undefined> {
    const cached = await cache.read();
    if (!cached) return undefined;
    const choice = this.acceptance.choose(this.acceptance.open(cached[0]), this.served);
    await choice.ref.unpack(cached[1]);
    return [choice, cached[1]];
  }

  private async keepCache(): Promise<void> {
    const { cache, served } = this;
    if (!cache || !served || cache.isUntouched) return;
    let serial = 0;
    const damage = await faultOf(async () => {
      serial = (await this.readCache(cache))?.[0].manifest.release.serial ?? 0;
    });
    // Another process may have left a newer one.
    if (serial < served.manifest.release.serial)
      await cache.write(toLine(served.manifest.envelope), served.stored);
    if (damage) throw new BundleError(`${cache.name} was damaged, and has been written again: ${damage}`);
  }
}

/** Text, because any other error may quote what it failed on. */
async function faultOf(step: () => Promise<void> | void): Promise<string | undefined> {
  try {
    await step();
    return undefined;
  } catch (error) {
    return error instanceof BundleError ? error.message : `the look failed with ${(error as Error).name}`;
  }
}
