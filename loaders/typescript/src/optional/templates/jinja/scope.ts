/** The names that a part of a template sees. What a loop or a macro sets does not leave it. */

import { Unsupported } from "../failure.js";
import type { Variables } from "../template.js";
import type { Unfilled } from "../unfilled.js";
import { Undefined, type Value } from "../values.js";

// Jinja gives these a meaning of its own.
const RESERVED = new Set(["self", "varargs", "kwargs"]);

export class Scope {
  private readonly values = new Map<string, Value | Unfilled>();

  private constructor(
    private readonly outer: Scope | Variables,
    readonly progress: { line: number },
  ) {}

  static outermost(variables: Variables): Scope {
    return new Scope(variables, { line: 1 });
  }

  inner(): Scope {
    return new Scope(this, this.progress);
  }

  get(name: string): Value | Unfilled {
    const value = this.values.get(name);
    if (value !== undefined) return value;
    if (this.outer instanceof Scope) return this.outer.get(name);
    if (RESERVED.has(name)) throw new Unsupported(`\`${name}\``);
    const given = this.outer(name);
    // Kept, so that `append` on a variable lasts until the template ends.
    if (given !== undefined) this.values.set(name, given);
    return given === undefined ? new Undefined(name) : given;
  }

  set(name: string, value: Value): void {
    this.values.set(name, value);
  }
}
