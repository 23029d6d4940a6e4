/** Jinja's tags. */

import { Fault, Unsupported } from "../failure.js";
import { ExpressionParser } from "./expression-parser.js";
import type { Tokens } from "./tokens.js";
import { type Action, type Applied, type Body, type Expression } from "./tree.js";
import type { MacroDefinition, Target } from "./tree.js";

export class StatementParser {
  private readonly expressions: ExpressionParser;

  constructor(private readonly tokens: Tokens) {
    this.expressions = new ExpressionParser(tokens);
  }

  template(): Body {
    const body = this.statements([]);
    this.tokens.take("end");
    return body;
  }

  /** From the end of a tag, up to the name of one of these tags. */
  private body(...endings: string[]): Body {
    this.tokens.skip(":");
    this.tokens.take("close");
    const body = this.statements(endings);
    if (this.tokens.peek().kind === "end") throw new Fault(`\`${endings.at(-1)}\` is missing`);
    return body;
  }

  private bodyThrough(ending: string): Body {
    const body = this.body(ending);
    this.tokens.expect(ending);
    return body;
  }

  private statements(endings: string[]): Body {
    const body: Body = [];
    while (this.tokens.peek().kind !== "end") {
      const { kind, text, line } = this.tokens.next();
      if (kind === "open" && text === "{%" && this.tokens.sees(...endings)) break;
      if (kind === "open") body.push({ ...this.tag(text), line });
      else if (text) body.push({ kind: "text", text, line });
    }
    return body;
  }

  private tag(opening: string): Action {
    const action = this.action(opening === "{{" ? "print" : this.tokens.take("name"));
    this.tokens.take("close");
    return action;
  }

  private action(name: string): Action {
    switch (name) {
      case "print":
      case "do":
        return { kind: name, value: this.expressions.tuple() };
      case "break":
      case "continue":
        return { kind: name };
      case "if":
        return this.if();
      case "for":
        return this.for();
      case "set":
        return this.set();
      case "with":
        return { kind: "with", bindings: this.bindings(), body: this.bodyThrough("endwith") };
      case "filter":
        return { kind: "capture", filters: this.filters(), body: this.bodyThrough("endfilter") };
      case "macro":
        return { kind: "macro", macro: this.macro() };
      case "call":
        return this.call();
      default:
        throw new Unsupported(`the tag \`${name}\` here`);
    }
  }

  private if(): Action {
    const condition = this.withoutIf();
    const then = this.body("elif", "else", "endif");
    const { text: next, line } = this.tokens.next();
    if (next === "elif") return { kind: "if", condition, then, otherwise: [{ ...this.if(), line }] };
    return { kind: "if", condition, then, otherwise: next === "else" ? this.bodyThrough("endif") : [] };
  }

  private for(): Action {
    const target = this.target();
    this.tokens.expect("in");
    const items = this.withoutIf();
    const condition = this.tokens.skip("if") ? this.expressions.expression() : null;
    if (this.tokens.sees("recursive")) throw new Unsupported("a recursive loop", "use a macro");
    const body = this.body("else", "endfor");
    const otherwise = this.tokens.next().text === "else" ? this.bodyThrough("endfor") : [];
    return { kind: "for", target, items, condition, body, otherwise };
  }

  private withoutIf(): Expression {
    return this.expressions.tuple(() => this.expressions.withoutIf());
  }

  private set(): Action {
    const target = this.target();
    if (this.tokens.skip("=")) return { kind: "set", target, value: this.expressions.tuple() };
    const filters = this.tokens.skip("|") ? this.filters() : [];
    return { kind: "capture", target, filters, body: this.bodyThrough("endset") };
  }

  private filters(): Applied[] {
    const first = this.expressions.applied();
    return this.tokens.skip("|") ? [first, ...this.filters()] : [first];
  }

  private bindings(): [Target, Expression][] {
    if (this.tokens.isAtClose) return [];
    const target = this.target();
    this.tokens.expect("=");
    const first: [Target, Expression] = [target, this.expressions.expression()];
    return this.tokens.skip(",") ? [first, ...this.bindings()] : [first];
  }

  private target(): Target {
    const first = this.oneTarget();
    const all = [first];
    while (this.tokens.skip(",")) all.push(this.oneTarget());
    return all.length > 1 ? all : first;
  }

  private oneTarget(): Target {
    if (this.tokens.skip("(")) {
      const inner = this.target();
      this.tokens.expect(")");
      return inner;
    }
    const name = this.tokens.take("name");
    return this.tokens.skip(".") ? { namespace: name, attribute: this.tokens.take("name") } : name;
  }

  private macro(): MacroDefinition {
    const name = this.tokens.take("name");
    this.tokens.expect("(");
    return { name, parameters: this.parameters(), body: this.bodyThrough("endmacro") };
  }

  private parameters(): MacroDefinition["parameters"] {
    return this.tokens.listUntil(")", () => {
      const name = this.tokens.take("name");
      return this.tokens.skip("=") ? { name, fallback: this.expressions.expression() } : { name };
    });
  }

  private call(): Action {
    const parameters = this.tokens.skip("(") ? this.parameters() : [];
    const call = this.expressions.expression();
    if (call.kind !== "call") throw this.tokens.unexpected();
    return { ...call, caller: { name: "caller", parameters, body: this.bodyThrough("endcall") } };
  }
}
