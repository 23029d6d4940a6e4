/**
 * Jinja, as the Python loader fills it in. What is not known to give the same text throws Unsupported.
 * docs/typescript.md lists that, and says why no library does this job.
 */

import { located } from "../failure.js";
import type { Template, Variables } from "../template.js";
import { hoist } from "./hoisting.js";
import { Scope } from "./scope.js";
import { execute } from "./statements.js";
import { StatementParser } from "./statement-parser.js";
import { Tokens } from "./tokens.js";
import type { Body } from "./tree.js";

export class Jinja implements Template {
  private readonly body: Body;

  constructor(name: string, text: string) {
    const tokens = new Tokens(text);
    try {
      this.body = hoist(new StatementParser(tokens).template());
    } catch (error) {
      throw located(error, name, tokens.line);
    }
  }

  fill(name: string, variables: Variables): string {
    const scope = Scope.outermost(variables);
    try {
      return execute(this.body, scope);
    } catch (error) {
      throw located(error, name, scope.progress.line);
    }
  }
}
