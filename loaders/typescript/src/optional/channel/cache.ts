/** The last good release on disk. It is one file, so a manifest never lies beside another's bundle. */

import { type KeyObject, randomBytes } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";

import { BundleError } from "../../errors.js";
import { sight } from "../../file.js";
import type { Wanted } from "../../source.js";
import { sha256Of } from "./manifest.js";
import { causeOf, codeOf } from "./store.js";

const ABANDONED_AFTER_MILLISECONDS = 3_600_000;

/** Processes that would refuse each other's releases must not overwrite them. */
export function fileName(channel: string, { agent, company }: Wanted, keys: readonly KeyObject[]): string {
  const whose = shortHash(`${channel}\n${agent ?? ""}${company ? `\n${company}` : ""}`);
  const trust = Buffer.from([...new Set(keys.map(rawHex))].sort().join(""), "hex");
  return trust.length > 0 ? `${whose}.${shortHash(trust)}.release` : `${whose}.release`;
}

function shortHash(content: Buffer | string): string {
  return sha256Of(content).slice(0, 32);
}

function rawHex(key: KeyObject): string {
  return Buffer.from(key.export({ format: "jwk" }).x ?? "", "base64url").toString("hex");
}

export class Cache {
  readonly name: string;
  private readonly folder: string;
  private readonly stem: string;
  private readonly path: string;
  private known: string | undefined;

  constructor(path: string) {
    this.path = resolve(path);
    this.folder = dirname(this.path);
    this.stem = basename(this.path, ".release");
    this.name = `the cache ${this.path}`;
  }

  /** Those of processes that differ only in the keys that they trust. */
  async neighbours(): Promise<Cache[]> {
    const whose = this.stem.replace(/\..*/, "");
    const paths = (await readdir(this.folder).catch(() => []))
      .filter((name) => name.startsWith(whose) && name.endsWith(".release"))
      .map((name) => join(this.folder, name));
    return paths.sort().flatMap((path) => (path === this.path ? [] : [new Cache(path)]));
  }

  /** Since this process last read it. */
  get isUntouched(): boolean {
    return Boolean(this.known) && this.known === sight(this.path).signature;
  }

  forget(): void {
    this.known = undefined;
  }

  /** The manifest and the bundle, as the channel stores them. Neither has been checked. */
  async read(): Promise<[manifest: Buffer, stored: Buffer] | undefined> {
    this.known = sight(this.path).signature;
    try {
      const content = await readFile(this.path);
      const end = content.indexOf("\n") + 1;
      return [content.subarray(0, end), content.subarray(end)];
    } catch (error) {
      if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
      throw new BundleError(`cannot read it: ${causeOf(error)}`);
    }
  }

  /** `manifest` is one line, with its line end. */
  async write(manifest: Buffer, stored: Buffer): Promise<void> {
    const staged = join(this.folder, `${this.stem}.${randomBytes(8).toString("hex")}.tmp`);
    this.forget();
    try {
      await mkdir(this.folder, { recursive: true });
      await this.removeLeftovers();
      await writeFile(staged, [manifest, stored], { flag: "wx", mode: 0o600, flush: true });
      await rename(staged, this.path);
    } catch (error) {
      await rm(staged).catch(ignore);
      throw new BundleError(`cannot write ${this.name}: ${causeOf(error)}`);
    }
  }

  private async removeLeftovers(): Promise<void> {
    const names = await readdir(this.folder);
    for (const name of names.filter((each) => each.startsWith(this.stem) && each.endsWith(".tmp"))) {
      await removeIfAbandoned(join(this.folder, name)).catch(ignore);
    }
  }
}

/** A newer one may be another process's. */
async function removeIfAbandoned(path: string): Promise<void> {
  if ((await stat(path)).mtimeMs < Date.now() - ABANDONED_AFTER_MILLISECONDS) await rm(path);
}

function ignore(): undefined {
  return undefined;
}
