/** A release: which bundles are live, for whom, and from which commit. */

import { createHash, type KeyObject } from "node:crypto";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";

import { BundleError } from "../../errors.js";
import { parseJson } from "../../json.js";
import { type Data, isMap } from "../../values.js";
import { checkSignatures, type Envelope, parseEnvelope } from "./envelope.js";

export const MANIFEST = "manifest.json";
export const MAX_MANIFEST_BYTES = 1 << 20;
const MAX_BUNDLE_BYTES = 1 << 29;
const FORMAT = 1;
// eslint-disable-next-line no-control-regex -- A name goes into messages.
const NAME = /^[^\x00-\x1f\x7f]{1,255}$/u;

/** Both fields are of the bundle's JSON, so that a CDN may unzip the file. */
export class BundleRef {
  constructor(
    readonly sha256: string,
    readonly size: number,
  ) {}

  get name(): string {
    return `bundles/${this.sha256}.json.gz`;
  }

  get maxStoredBytes(): number {
    return this.size + 1024;
  }

  async unpack(stored: Buffer): Promise<Buffer> {
    const isZipped = stored[0] === 0x1f && stored[1] === 0x8b;
    const limit = { maxOutputLength: this.size };
    const content = isZipped ? await promisify(gunzip)(stored, limit).catch(() => null) : stored;
    if (content?.length === this.size && sha256Of(content) === this.sha256) return content;
    throw new BundleError(`${this.name} is cut or altered: it does not match the manifest`);
  }
}

export function sha256Of(content: Buffer | string): string {
  return createHash("sha256").update(content).digest("hex");
}

export interface Release {
  readonly serial: number;
  readonly commit: string;
  readonly time: string;
  readonly env: string | null;
  readonly company: string | null;
  /** By agent. */
  readonly bundles: ReadonlyMap<string, BundleRef>;
  /** After a rollback: the serial that first served these bundles. */
  readonly restores: number | null;
}

export interface Manifest {
  readonly release: Release;
  readonly envelope: Envelope;
}

/** With `trust`, nothing is read from the payload until its signature has passed. */
export function openManifest(content: Buffer, trust: readonly KeyObject[] | null): Manifest {
  try {
    const envelope = parseEnvelope(content);
    if (trust) checkSignatures(envelope, trust);
    const payload = new TextDecoder("utf-8", { fatal: true }).decode(envelope.payload);
    return { release: releaseOf(map(parseJson(payload))), envelope };
  } catch (error) {
    if (error instanceof BundleError) throw error;
    const isPage = content.toString().trimStart().startsWith("<");
    const what = isPage ? "a web page, such as a login page" : "damaged, or is some other file";
    throw new BundleError(`the manifest is ${what}`);
  }
}

function releaseOf(stored: Data): Release {
  const format = count(stored.format);
  if (format > FORMAT)
    throw new BundleError(`the manifest has format ${format}; upgrade to a version that reads it`);
  const bundles = Object.entries(map(stored.bundles));
  return {
    serial: count(stored.serial),
    commit: text(stored.commit, /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/),
    time: text(stored.time, /^[0-9-]{10}T[0-9:.]{8,15}Z$/),
    env: stored.env === null ? null : text(stored.env, NAME),
    company: stored.company === null ? null : text(stored.company, NAME),
    bundles: new Map(bundles.map(([agent, ref]) => [text(agent, NAME), bundleRef(map(ref))])),
    restores: stored.restores === null ? null : count(stored.restores),
  };
}

function bundleRef({ sha256, size }: Data): BundleRef {
  if (count(size) > MAX_BUNDLE_BYTES) {
    throw new BundleError(`the manifest names a bundle that is larger than ${MAX_BUNDLE_BYTES >> 20} MiB`);
  }
  return new BundleRef(text(sha256, /^[0-9a-f]{64}$/), count(size));
}

function map(value: unknown): Data {
  if (!isMap(value)) throw new TypeError();
  return value;
}

function count(value: unknown): number {
  if (typeof value !== "number" || !Number.isSafeInteger(value) || value < 1) throw new TypeError();
  return value;
}

function text(value: unknown, pattern: RegExp): string {
  if (typeof value !== "string" || !pattern.test(value)) throw new TypeError();
  return value;
}
