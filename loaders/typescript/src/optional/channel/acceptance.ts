/** Whether a release is one that this process may serve. */

import type { KeyObject } from "node:crypto";
import { isDeepStrictEqual } from "node:util";

import { Bundle, ownerOf } from "../../bundle.js";
import { BundleError, quoted } from "../../errors.js";
import { parseDocument } from "../../format.js";
import type { Wanted } from "../../source.js";
import { type BundleRef, type Manifest, openManifest, type Release } from "./manifest.js";

const MOST_NAMED = 20;

/** One agent's part of a release. */
export interface Choice {
  readonly manifest: Manifest;
  readonly agent: string;
  readonly ref: BundleRef;
}

export interface Served extends Choice {
  /** The bundle as the channel stores it, for the cache. */
  readonly stored: Buffer;
  readonly bundle: Bundle;
}

/** What `load` asked for. What it left out is set by the first release. */
export class Acceptance {
  constructor(
    private readonly wanted: Wanted,
    private readonly trust: readonly KeyObject[] | null,
    /** The last part of the channel's address, which `publish` names after the environment. */
    private readonly folder: string,
  ) {}

  open(content: Buffer): Manifest {
    const manifest = openManifest(content, this.trust);
    this.checkEnv(manifest.release);
    if (this.wanted.company != null) checkCompany(manifest.release, this.wanted.company);
    return manifest;
  }

  choose(manifest: Manifest, served: Served | undefined): Choice {
    const { bundles, serial } = manifest.release;
    const agents = [...bundles.keys()].sort();
    const agent = served?.agent ?? this.wanted.agent ?? (agents.length === 1 ? agents[0] : undefined);
    const ref = bundles.get(agent ?? "");
    if (agent !== undefined && ref) return { manifest, agent, ref };
    const lack = agent === undefined ? "needs the option `agent`" : `has no agent ${quoted(agent)}`;
    throw new BundleError(
      `release ${serial} ${lack}; it has: ${agents.slice(0, MOST_NAMED).join(", ") || "none"}`,
    );
  }

  private checkEnv(release: Release): void {
    if (this.wanted.env != null) {
      checkEnv(release, this.wanted.env);
    } else if (release.env !== null && release.env !== this.folder) {
      const doubt = "but the address does not end in that; if it is the right one, pass `env`";
      throw new BundleError(`release ${release.serial} is for ${envText(release.env)}, ${doubt}`);
    }
  }
}

export function checkFollows(release: Release, served: Release): void {
  checkEnv(release, served.env);
  checkCompany(release, served.company);
  if (release.serial < served.serial) {
    throw new BundleError(
      `the manifest is old: its serial is ${release.serial}, and ${served.serial} is served`,
    );
  }
  if (release.serial === served.serial && !isDeepStrictEqual(release, served)) {
    throw new BundleError(`the manifest reuses the serial ${release.serial} for another release`);
  }
}

export async function unpack(choice: Choice, stored: Buffer): Promise<Served> {
  const { agent, ref } = choice;
  const { env, company } = choice.manifest.release;
  const bundle = new Bundle(parseDocument(await ref.unpack(stored), ref.name));
  if (bundle.agent !== agent || bundle.env !== env || bundle.onlyCompany !== company) {
    throw new BundleError(`${ref.name} is the bundle of another agent, environment or company`);
  }
  return under(choice, { stored, bundle });
}

/** The same bundle in another release. Runs that have begun keep the old serial. */
export function under(choice: Choice, { stored, bundle }: Pick<Served, "stored" | "bundle">): Served {
  const { serial, commit } = choice.manifest.release;
  return { ...choice, stored, bundle: bundle.under({ serial, commit }) };
}

function checkEnv(release: Release, env: string | null): void {
  if (release.env !== env) throw forOthers(release, envText(release.env), envText(env));
}

function checkCompany(release: Release, company: string | null): void {
  if (release.company !== company) throw forOthers(release, ownerOf(release.company), ownerOf(company));
}

function envText(name: string | null): string {
  return name === null ? "no environment" : `the environment ${quoted(name)}`;
}

function forOthers(release: Release, actual: string, wanted: string): BundleError {
  return new BundleError(`release ${release.serial} is for ${actual}, not for ${wanted}`);
}
