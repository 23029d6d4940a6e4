/** Values from outside the profile: integrations, expressions, functions and secrets files. */

import { type Assembly, refusingCycles } from "../assemble.js";
import { arranged, found } from "../contents.js";
import { ComputedError, IntegrationError, quoted, SecretError } from "../errors.js";
import { parseJson } from "../json.js";
import { fold } from "../names.js";
import type { FunctionSource, IntegrationRecord, IntegrationSource } from "../stored.js";
import type { Supplies } from "../supplies.js";
import { toDate } from "../time.js";
import { clone, entriesOf, get, kindOf, putCopy, type Value } from "../values.js";
import * as optional from "./index.js";
import { conform, conformComputed, Misfit } from "./json-types.js";

/** Those of one run. */
export class Sources {
  constructor(
    protected readonly run: Assembly,
    private readonly supplies: Supplies,
  ) {}

  /** A name already in the data came from an overlay or the caller, and its source is not asked. */
  async fill(): Promise<void> {
    const { bundle, behaviour, trace, data } = this.run;
    for (const [name, source] of entriesOf(behaviour.integrations)) {
      if (Object.hasOwn(data, name) || bundle.isSecret(name)) continue;
      const value = (await this.integration(name, source)) ?? trace.spare.get(name);
      if (value !== undefined) refusingCycles(name, () => putCopy(data, name, value));
    }
    await this.#compute();
  }

  /** Expressions come in order, and read each other's results. Functions read no other function's. */
  async #compute(): Promise<void> {
    const { bundle, behaviour, caller, data } = this.run;
    const wanted = behaviour.computed?.filter(({ name }) => !Object.hasOwn(data, name)) ?? [];
    for (const source of wanted.filter((each) => "expression" in each)) {
      putCopy(data, source.name, optional.cel().evaluatorOf(bundle).value(source, data, caller));
    }
    const results = new Map<string, Value>();
    for (const source of wanted.filter((each) => "function" in each)) {
      results.set(
        source.name,
        conformComputed(source.name, await this.#call(source), bundle.typesOf(source.name)),
      );
    }
    for (const [name, result] of results) putCopy(data, name, result);
  }

  async #call(source: FunctionSource): Promise<unknown> {
    const what = `the function ${quoted(source.function)} for ${quoted(source.name)}`;
    const call = get(this.supplies.functions, source.function);
    if (!call) throw new ComputedError(`${what} was not among the functions passed to load`);
    const { user, company, context, now } = this.run.caller;
    const scope = { params: clone(this.run.data), context: { ...context }, user, company };
    try {
      return await call(
        { ...scope, env: this.run.bundle.env, now: toDate(now) },
        clone(arranged(source.args, source)),
      );
    } catch (error) {
      throw new ComputedError(`${what} failed: ${describe(error)}`, { cause: error });
    }
  }

  protected async storedSecret(name: string, fileKey: string, entry: string): Promise<Value> {
    const standIn = get(this.supplies.secrets, name);
    if (standIn !== undefined) return this.#parseSecret(name, standIn);
    const file = found(get(this.run.bundle.secretFiles, fileKey));
    const text = get(await this.supplies.vault.open(file), entry);
    if (text === undefined)
      throw new SecretError(`${file.path} has no entry ${quoted(entry)}; build the bundle again`);
    return this.#parseSecret(name, text);
  }

  /** A secret is stored as a string; any other declared type is that string read as JSON. */
  #parseSecret(name: string, text: unknown): Value {
    const types = this.run.bundle.typesOf(name);
    const isEncoded = typeof text === "string" && types.length > 0 && !types.includes("string");
    try {
      return conform(isEncoded ? parseJson(text) : text, types);
    } catch {
      throw new SecretError(
        `the secret ${quoted(name)} is not of type ${types.join(" or ") || "JSON"}; set it again`,
      );
    }
  }

  /** The caller's own company's record in git, or an empty one. */
  protected record({ integration }: IntegrationSource): IntegrationRecord {
    return get(get(this.run.bundle.records, this.run.caller.company ?? ""), fold(integration)) ?? {};
  }

  /** The value for the caller's company; null when it is optional and absent. */
  protected async integration(name: string, source: IntegrationSource): Promise<Value> {
    const { bundle, caller } = this.run;
    const fileKey = bundle.isSecret(name) ? get(this.record(source).secrets, source.field) : undefined;
    if (fileKey !== undefined) return this.storedSecret(name, fileKey, source.field);
    const value = await this.#field(name, source);
    if (value != null)
      return bundle.isSecret(name) ? this.#parseSecret(name, value) : this.#plain(name, source, value);
    if (source.optional) return null;
    const lack =
      caller.company === null ? "this run has no company" : `the company ${quoted(caller.company)} has none`;
    throw new IntegrationError(`${origin(name, source)}, and ${lack}`);
  }

  #field(name: string, source: IntegrationSource): unknown {
    const { bundle, caller } = this.run;
    if (caller.company === null || !source.external) {
      const record = this.record(source);
      return get(arranged(record.fields ?? {}, record), source.field);
    }
    const standIn = bundle.isSecret(name) ? get(this.supplies.secrets, name) : undefined;
    return standIn === undefined ? this.#askApplication(name, source, caller.company) : standIn;
  }

  #plain(name: string, source: IntegrationSource, value: unknown): Value {
    try {
      return conform(value, this.run.bundle.typesOf(name));
    } catch (error) {
      throw error instanceof Misfit
        ? new IntegrationError(`${origin(name, source)}, which gave ${error.message}`)
        : error;
    }
  }

  async #askApplication(name: string, source: IntegrationSource, company: string): Promise<unknown> {
    const { lookUp } = this.supplies;
    if (!lookUp && !source.optional) {
      throw new IntegrationError(
        `${origin(name, source)}, which the application supplies; pass integrations to load`,
      );
    }
    try {
      return await lookUp?.(company, source.integration, source.field, this.run.bundle.companyId(company));
    } catch (error) {
      throw new IntegrationError(`${origin(name, source)}, and the lookup failed: ${describe(error)}`);
    }
  }
}

function origin(name: string, { integration, field }: IntegrationSource): string {
  return `${quoted(name)} comes from ${integration}.${field}`;
}

/** An application's error may quote a credential, so only its type is told. */
function describe(error: unknown): string {
  return error instanceof IntegrationError ? error.message : `it threw ${kindOf(error)}`;
}
