/** Last: what one run of an agent gets. */

import { randomBytes } from "node:crypto";

import type { Assembly } from "./assemble.js";
import type { Reason } from "./bundle.js";
import type { Parent } from "./caller.js";
import { DataError } from "./errors.js";
import { byCodePoint } from "./names.js";
import * as optional from "./optional/index.js";
import type { AnyData } from "./options.js";
import type { Choice } from "./select.js";
import type { StoredProfile } from "./stored.js";
import type { Supplies } from "./supplies.js";
import { toDate } from "./time.js";
import { type Data, kindOf } from "./values.js";

/** What describes a profile. Its values are on the run. */
export interface Profile {
  id: string;
  slug: string;
  name: string;
  description: string | null;
  tags: string[];
  priority: number;
  version: string;
}

/** A run, for an audit trail. It holds no parameter value. */
export interface RunRecord {
  event: "run";
  run: string;
  parent: string | null;
  time: string;
  agent: string;
  env: string | null;
  bundle: string;
  user: string | null;
  company: string | null;
  reason: Reason;
  profile: string | null;
  version: string | null;
  overlays: string[];
  experiments: Record<string, string>;
  /** By experiment: the id that it drew by. */
  units: Record<string, string>;
  overridden: string[];
  /** These two only when the bundle came from a channel. */
  serial?: number;
  commit?: string;
}

export function describe(stored: StoredProfile): Profile {
  const { slug, id = slug, name = slug, description = null, tags = [], priority = 0, version } = stored;
  return { id, slug, name, description, tags: [...tags], priority, version };
}

/** Made by `Profiles.resolve`. It shows no secret to JSON.stringify, util.inspect or structuredClone. */
export class Run<T extends object = AnyData> {
  /** A plain object, yours to change. It never holds a secret. */
  data: T;
  readonly reason: Reason;
  readonly profile: Profile | null;
  readonly #assembly: Assembly;
  readonly #supplies: Supplies;
  #id: string | undefined;

  /** @internal */
  constructor({ entry, reason }: Choice, assembly: Assembly, supplies: Supplies) {
    this.data = assembly.data as T;
    this.reason = reason;
    this.profile = entry ? describe(entry.stored) : null;
    this.#assembly = assembly;
    this.#supplies = supplies;
  }

  /** @internal */
  static asParent(run: Run<object>): Parent {
    if (!(run instanceof Run)) throw new DataError(`parent must be a run, not ${kindOf(run)}`);
    return { caller: run.#assembly.caller, record: run.record, data: run.data };
  }

  get id(): string {
    return (this.#id ??= randomBytes(16).toString("hex"));
  }

  get record(): RunRecord {
    const { bundle, caller, trace } = this.#assembly;
    return {
      event: "run",
      run: this.id,
      parent: caller.parent?.record.run ?? null,
      time: toDate(caller.now).toISOString(),
      agent: bundle.agent,
      env: bundle.env,
      bundle: bundle.digest,
      user: caller.user,
      company: caller.company,
      reason: this.reason,
      profile: this.profile?.slug ?? null,
      version: this.profile?.version ?? null,
      overlays: [...trace.overlays],
      experiments: Object.fromEntries(trace.experiments),
      units: Object.fromEntries([...trace.units].filter(([name]) => trace.experiments.has(name))),
      overridden: trace.overridden.toSorted(byCodePoint),
      ...bundle.release,
    };
  }

  /** A template, filled in with the data and these variables. A map or a list keeps its shape. */
  render<Filled = string>(name: string, variables: object = {}): Filled {
    const { templates } = this.#assembly.bundle;
    return optional.templates().render(templates, name, this.data as Data, variables as Data) as Filled;
  }

  /** The secret's value, of its declared type. The first use of each secrets file runs sops. */
  async secret<S = string>(name: string): Promise<S> {
    return (await this.#secrets().required(name)) as S;
  }

  /** The data and every secret in one new object. Do not hand it to anything that stores it. */
  async withSecrets(): Promise<T & AnyData> {
    return (await this.#secrets().laidOnData()) as T & AnyData;
  }

  #secrets() {
    return new (optional.secrets().Secrets)({ ...this.#assembly, data: this.data as Data }, this.#supplies);
  }
}
