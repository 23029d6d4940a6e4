/** The last good release on disk. It is one file, so a manifest never lies beside another's bundle. */

import { randomBytes } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";

import { BundleError } from "../../errors.js";
import { sight } from "../../file.js";
import { sha256Of } from "./manifest.js";
import { causeOf, codeOf } from "./store.js";

const ABANDONED_AFTER_MILLISECONDS = 3_600_000;

export class Cache {
  readonly name: string;
  private readonly folder: string;
  private readonly stem: string;
  private readonly path: string;
  private known: string | undefined;

  constructor(folder: string, channel: string, agent: string | undefined) {
    this.folder = resolve(folder);
    this.stem = sha256Of(`${channel}\n${agent ?? ""}`).slice(0, 32);
    this.path = join(this.folder, `${this.stem}.release`);
    this.name = `the cache ${this.path}`;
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
