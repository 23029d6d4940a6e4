import { exactAt, isMap } from "../../values.js";
import { toValue } from "./conversion.js";
import { Undefined, type Value } from "./values.js";

type Fill = (value: unknown, name: string) => unknown;

export function nameBelow(name: string, step: string | number): string {
  return typeof step === "number" ? `${name}[${step}]` : `${name}.${step}`;
}

/** Another template. It is filled in only if it is read, and only the part that is read. */
export class Unfilled {
  constructor(
    private readonly fill: Fill,
    private readonly value: unknown,
    private readonly name: string,
  ) {}

  filled(): Value {
    return toValue(this.fill(this.value, this.name));
  }

  /** Gives undefined if it is neither a map nor a list. */
  part(step: string | number): Unfilled | Undefined | undefined {
    const { value } = this;
    if (!Array.isArray(value) && !isMap(value)) return undefined;
    const name = nameBelow(this.name, step);
    const isThere = Array.isArray(value) === (typeof step === "number") && Object.hasOwn(value, step);
    return isThere ? new Unfilled(this.fill, exactAt(value, step), name) : new Undefined(name);
  }
}
