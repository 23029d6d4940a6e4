/** Why a template could not be filled in. No message holds a value. */

import { quoted } from "../../errors.js";

/** The Python loader fails here too. */
export class Fault extends Error {}

export class TooMuchWork extends Fault {
  constructor() {
    super("it takes too many steps, or makes too much text");
  }
}

/** The Python loader may give a text here, and this one cannot promise the same. */
export class Unsupported extends Fault {
  constructor(what: string, remedy?: string) {
    super(`the TypeScript loader does not support ${what}${remedy ? `; ${remedy}` : ""}`);
  }
}

/** A fault, with the template and the line that were running. */
export class Failure extends Error {
  constructor(fault: Fault, template: string, line: number) {
    super(`line ${line} of ${quoted(template)}: ${fault.message}`);
  }
}

/** What to throw for an error that was caught at this line. A RangeError is a full stack. */
export function located(error: unknown, template: string, line: number): unknown {
  const fault = error instanceof RangeError ? new TooMuchWork() : error;
  return fault instanceof Fault ? new Failure(fault, template, line) : error;
}
