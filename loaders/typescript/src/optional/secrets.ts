/** A run's secrets: which it has, and where each is read. The caller's own come first. */

import { quoted, SecretError } from "../errors.js";
import { byCodePoint } from "../names.js";
import type { IntegrationSource } from "../stored.js";
import { clone, type Data, entriesOf, get, type Value, type ValueMap, WholeFloat } from "../values.js";
import { Sources } from "./sources.js";
import { layStep } from "./steps.js";

export class Secrets extends Sources {
  async required(name: string): Promise<unknown> {
    const value = await this.#value(name);
    if (value !== undefined) return value;
    const known = this.#names().filter((other) => other !== name);
    const advice = Object.hasOwn(this.run.data, name)
      ? "it is in run.data"
      : `its secrets are: ${known.join(", ") || "none"}`;
    throw new SecretError(`this run has no secret ${quoted(String(name))}; ${advice}`);
  }

  /** The maps on the way to a secret are copied, so that none lands in the run's own data. */
  async laidOnData(): Promise<Data> {
    let whole = clone(this.run.data) as ValueMap;
    for (const name of this.#names()) {
      const value = (await this.#value(name)) as Value | undefined;
      const path = this.run.bundle.spotOf(name)?.path ?? [name];
      if (value !== undefined) whole = layStep(whole, { op: "set", path, value });
    }
    return whole;
  }

  /** A nested secret counts only if the map that it is for is in the data. */
  #names(): string[] {
    const { bundle, behaviour, trace, data } = this.run;
    const names = new Set([...Object.keys(behaviour.secrets ?? {}), ...trace.secrets.keys()]);
    for (const [name, source] of entriesOf(behaviour.integrations)) {
      if (bundle.isSecret(name) && this.#mayExist(name, source)) names.add(name);
    }
    return [...names].filter((name) => bundle.spotOf(name)?.fits(data) ?? true).sort(byCodePoint);
  }

  #mayExist(name: string, source: IntegrationSource): boolean {
    const isInGit = get(this.record(source).secrets, source.field) !== undefined;
    const isAsked = source.external === true && this.run.caller.company !== null;
    return isInGit || isAsked || this.run.trace.spare.has(name) || !source.optional;
  }

  /** Undefined if there is none. Only the caller's own can be null. */
  async #value(name: string): Promise<unknown> {
    const own = this.run.trace.secrets;
    const value = own.has(name) ? own.get(name) : ((await this.#fromItsSource(name)) ?? undefined);
    return value instanceof WholeFloat ? value.value : clone(value);
  }

  async #fromItsSource(name: string): Promise<unknown> {
    const { bundle, behaviour, trace } = this.run;
    const fileKey = get(behaviour.secrets, name);
    if (fileKey !== undefined) return this.storedSecret(name, fileKey, name);
    const source = get(behaviour.integrations, name);
    return source && bundle.isSecret(name)
      ? ((await this.integration(name, source)) ?? trace.spare.get(name))
      : null;
  }
}
