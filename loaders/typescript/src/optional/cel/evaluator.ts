/** A bundle's expressions and conditions. The compiler has checked their syntax and their types. */

import { type CelInput, type CelResult, isCelError } from "@bufbuild/cel";

import type { Bundle } from "../../bundle.js";
import type { Caller } from "../../caller.js";
import { remembered } from "../../contents.js";
import { ComputedError, quoted } from "../../errors.js";
import type { ExpressionSource, Path } from "../../stored.js";
import { type Data, exactAt, get, keysOf, put, type Value, type ValueMap } from "../../values.js";
import { conformComputed, hasType } from "../json-types.js";
import { MISSING_KEY, Program } from "./program.js";
import { timestampAt } from "./times.js";
import { fromResult, only, readable, sizeOf } from "./values.js";

const UNREADABLE = "is not a value that an expression can read";
const MAX_RESULT_BYTES = 1_000_000;
const MAX_READ_BYTES = 10_000_000;
const ITEM_BYTES = 100; // About what an item of a list or map costs on its way through CEL.

/** `params` or `context`, without the members that CEL cannot hold. */
class Variable {
  readonly inputs = new Map<string, CelInput>();
  readonly values: ValueMap = {};
  readonly unreadable: string[] = [];

  constructor(given: Data, names: readonly string[], shapes?: Bundle["parameters"]) {
    for (const name of names.filter((each) => get(given, each) !== undefined)) {
      const member = readable(exactAt(given, name), shapes?.get(name));
      if (!member) this.unreadable.push(name);
      else this.#add(name, member.value, member.input);
    }
  }

  #add(name: string, value: Value, input: CelInput): void {
    put(this.values, name, value);
    this.inputs.set(name, input);
  }

  /** Every mention can copy its value into the result. */
  bytesRead(mentions: readonly Path[]): number {
    const sizes = new Map<string | undefined, number>();
    const sizeAt = (key: string | undefined) =>
      sizeOf(key === undefined ? this.values : get(this.values, key), ITEM_BYTES);
    return mentions.reduce((sum, [key]) => sum + remembered(sizes, key, () => sizeAt(key)), 0);
  }
}

class Evaluator {
  readonly #programs = new Map<string, Program>();

  constructor(private readonly bundle: Pick<Bundle, "parameters" | "env">) {}

  holds(overlay: string, condition: string, caller: Caller): boolean {
    const what = `the condition of the overlay ${quoted(overlay)}`;
    const result = this.#run(what, condition, new Variable({}, []), caller);
    if (typeof result === "boolean") return result;
    if (missingKeyOf(result) !== undefined) return false;
    throw new ComputedError(
      `${what} failed: ${isCelError(result) ? result.message : "it is not true or false"}`,
    );
  }

  /** The result, as its parameter declares it. */
  value({ name, expression, reads }: ExpressionSource, data: Data, caller: Caller): Value {
    const what = `the expression for ${quoted(name)}`;
    const result = this.#run(what, expression, this.#params(what, data, reads), caller);
    if (isCelError(result)) {
      const absent = reads.find((each) => !Object.hasOwn(data, each));
      throw new ComputedError(
        `${what} failed: ${absent ? `this run has no ${quoted(absent)}` : result.message}`,
      );
    }
    const value = failingAs(`${what} gave`, () => fromResult(result));
    if (sizeOf(value) > MAX_RESULT_BYTES) throw new ComputedError(`${what} gave more than 1 MB`);
    return conformComputed(name, value, this.#typesOf(name));
  }

  #typesOf(name: string): readonly string[] {
    return this.bundle.parameters.get(name)?.types ?? [];
  }

  #params(what: string, data: Data, reads: readonly string[]): Variable {
    const params = new Variable(data, reads, this.bundle.parameters);
    if (params.unreadable.length > 0)
      throw new ComputedError(`${what} failed: params.${params.unreadable[0]} ${UNREADABLE}`);
    for (const [name, value] of Object.entries(params.values)) {
      const types = this.#typesOf(name);
      if (!hasType(value, types))
        throw new ComputedError(`${what} needs ${quoted(name)} to be of type ${types.join(" or ")}`);
    }
    return params;
  }

  #run(what: string, source: string, params: Variable, caller: Caller): CelResult {
    const program = remembered(this.#programs, source, () =>
      failingAs(`${what} failed:`, () => new Program(source)),
    );
    const below = (variable: string) =>
      program.mentions.filter(([root]) => root === variable).map((path) => path.slice(1));
    const mentioned = only(caller.context, below("context")) as Data;
    const context = new Variable(mentioned, keysOf(mentioned));
    if (params.bytesRead(below("params")) + context.bytesRead(below("context")) > MAX_READ_BYTES) {
      throw new ComputedError(`${what} reads more than 10 MB`);
    }
    const { user, company, now } = caller;
    const result = program.run({
      params: params.inputs,
      context: context.inputs,
      user,
      company,
      env: this.bundle.env,
      now: timestampAt(now),
    });
    const key = missingKeyOf(result);
    if (key !== undefined && context.unreadable.includes(key))
      throw new ComputedError(`${what} failed: context.${key} ${UNREADABLE}`);
    return result;
  }
}

function missingKeyOf(result: CelResult): string | undefined {
  return isCelError(result) && result.message.startsWith(MISSING_KEY)
    ? result.message.slice(MISSING_KEY.length)
    : undefined;
}

function failingAs<T>(start: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new ComputedError(`${start} ${(error as Error).message}`);
  }
}

const evaluators = new WeakMap<Bundle, Evaluator>();

export function evaluatorOf(bundle: Bundle): Evaluator {
  return remembered(evaluators, bundle, () => new Evaluator(bundle));
}
