/** Templates with {variable}: `braces` as CrewAI reads them, and `adk` as Google ADK does. */

import { strip } from "../../names.js";
import { paid, pay } from "./costs.js";
import { located } from "./failure.js";
import { toText } from "./printing.js";
import type { Template, Variables } from "./template.js";
import { Unfilled } from "./unfilled.js";
import { Undefined } from "./values.js";

const BRACES = /\{([\p{L}\p{Nl}\p{No}_][\p{L}\p{N}_-]*\??)\}/gu;
const ADK = /(?<![$\\{])\{+([^{}]*)\}+/g;
const ADK_NAME = /^artifact\.|^(?:(?:app|user|temp):)?[\p{XID_Start}_]\p{XID_Continue}*$/u;

interface Variable {
  name: string;
  isOptional: boolean;
  // Of all that its value replaces.
  start: number;
  end: number;
}

function* variablesIn(text: string, syntax: string): Iterable<Variable> {
  for (const match of text.matchAll(syntax === "adk" ? ADK : BRACES)) {
    const written = strip(match[1] ?? "");
    const name = written.replace(/\?$/, "");
    if (syntax !== "adk" || ADK_NAME.test(name)) {
      yield { name, isOptional: name !== written, start: match.index, end: match.index + match[0].length };
    }
  }
}

export class Braces implements Template {
  private readonly variables: Variable[];

  constructor(
    private readonly text: string,
    private readonly syntax: string,
  ) {
    this.variables = [...variablesIn(text, syntax)];
  }

  fill(name: string, values: Variables): string {
    let filled = "";
    let last = { start: 0, end: 0 };
    try {
      for (const variable of this.variables) {
        filled += this.text.slice(last.end, variable.start);
        last = variable;
        filled += paid(this.textOf(variable, values));
      }
      pay(this.text.length);
    } catch (error) {
      throw located(error, name, this.text.slice(0, last.start).split("\n").length);
    }
    return filled + this.text.slice(last.end);
  }

  private textOf(variable: Variable, values: Variables): string {
    const value = values(variable.name);
    if (value === undefined && !variable.isOptional) throw new Undefined(variable.name).fault();
    if (value === undefined || (value === null && this.syntax === "adk")) return "";
    return toText(value instanceof Unfilled ? value.filled() : value);
  }
}
