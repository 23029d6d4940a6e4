import type { Unfilled } from "./unfilled.js";
import type { Value } from "./values.js";

/** Gives undefined for a name that has no value. */
export type Variables = (name: string) => Value | Unfilled | undefined;

export interface Template {
  /** Throws Failure. `name` is its dotted path. */
  fill(name: string, variables: Variables): string;
}
