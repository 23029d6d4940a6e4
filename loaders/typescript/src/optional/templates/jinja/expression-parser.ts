/** Jinja's expressions, from the operator that binds least to the one that binds most. */

import { NO_ELSE, type Value } from "../values.js";
import { numberOf, unquoted } from "./literals.js";
import type { Tokens } from "./tokens.js";
import { type Applied, type Arguments, constant, type Expression } from "./tree.js";

const CONSTANTS = new Map<string, Value>(
  Object.entries({ true: true, True: true, false: false, False: false, none: null, None: null }),
);

export class ExpressionParser {
  constructor(private readonly tokens: Tokens) {}

  /** One expression, or a tuple of them without parentheses. */
  tuple(item = () => this.expression()): Expression {
    const first = item();
    if (!this.tokens.sees(",")) return first;
    const items = [first];
    while (this.tokens.skip(",") && !this.tokens.isAtClose && !this.tokens.sees(")")) items.push(item());
    return { kind: "tuple", items };
  }

  expression(): Expression {
    let then = this.withoutIf();
    while (this.tokens.skip("if")) {
      const condition = this.withoutIf();
      const otherwise = this.tokens.skip("else") ? this.expression() : constant(NO_ELSE);
      then = { kind: "conditional", condition, then, otherwise };
    }
    return then;
  }

  withoutIf(): Expression {
    return this.binary(["or"], () => this.binary(["and"], () => this.negation()));
  }

  /** A filter's name and arguments. */
  applied(): Applied {
    const name = this.tokens.take("name");
    return { name, given: this.tokens.skip("(") ? this.arguments() : { positional: [], named: [] } };
  }

  private binary(operators: string[], operand: () => Expression): Expression {
    let left = operand();
    for (let operator; (operator = this.tokens.skip(...operators));) {
      left = { kind: "binary", operator, left, right: operand() };
    }
    return left;
  }

  private negation(): Expression {
    if (this.tokens.skip("not")) return { kind: "unary", operator: "not", operand: this.negation() };
    const first = this.sum();
    const rest: [string, Expression][] = [];
    for (let operator; (operator = this.comparison());) rest.push([operator, this.sum()]);
    return rest.length ? { kind: "compare", first, rest } : first;
  }

  private comparison(): string | undefined {
    if (!this.tokens.skip("not")) return this.tokens.skip("==", "!=", "<", "<=", ">", ">=", "in");
    this.tokens.expect("in");
    return "not in";
  }

  private sum(): Expression {
    return this.binary(["+", "-"], () => this.concatenation());
  }

  private concatenation(): Expression {
    const first = this.product();
    const items = [first];
    while (this.tokens.skip("~")) items.push(this.product());
    return items.length > 1 ? { kind: "concat", items } : first;
  }

  private product(): Expression {
    return this.binary(["*", "/", "//", "%"], () => this.binary(["**"], () => this.filtered(this.signed())));
  }

  private signed(): Expression {
    const operator = this.tokens.skip("-", "+");
    return operator ? { kind: "unary", operator, operand: this.signed() } : this.followed(this.primary());
  }

  private filtered(subject: Expression): Expression {
    if (this.tokens.skip("|")) return this.filtered({ kind: "filter", subject, ...this.applied() });
    if (this.tokens.skip("is")) return this.filtered(this.test(subject));
    return this.tokens.skip("(") ? this.filtered(this.call(subject)) : subject;
  }

  private test(subject: Expression): Expression {
    if (this.tokens.skip("not")) return { kind: "unary", operator: "not", operand: this.test(subject) };
    const hasParentheses = this.tokens.peek(1).text === "(";
    const { name, given } = this.applied();
    if (!hasParentheses && this.seesArgumentOfTest()) given.positional.push(this.followed(this.primary()));
    return { kind: "test", subject, name, given };
  }

  private seesArgumentOfTest(): boolean {
    if (this.tokens.peek().kind === "sign") return this.tokens.sees("[", "{");
    return !this.tokens.isAtClose && !this.tokens.sees("else", "or", "and");
  }

  private followed(owner: Expression): Expression {
    if (this.tokens.skip(".")) return this.followed({ kind: "member", owner, key: this.keyAfterDot() });
    if (this.tokens.skip("[")) return this.followed(this.subscript(owner));
    return this.tokens.skip("(") ? this.followed(this.call(owner)) : owner;
  }

  private keyAfterDot(): Expression {
    const isIndex = this.tokens.peek().kind === "integer";
    return constant(isIndex ? numberOf(this.tokens.next()) : this.tokens.take("name"));
  }

  private subscript(owner: Expression): Expression {
    const bound = () => (this.tokens.sees(":", "]") ? constant(null) : this.expression());
    const key = bound();
    const bounds = [key];
    while (bounds.length < 3 && this.tokens.skip(":")) bounds.push(bound());
    this.tokens.expect("]");
    return bounds.length > 1 ? { kind: "slice", owner, bounds } : { kind: "member", owner, key };
  }

  private call(callee: Expression): Expression {
    return { kind: "call", callee, given: this.arguments() };
  }

  private arguments(): Arguments {
    const given: Arguments = { positional: [], named: [] };
    this.tokens.listUntil(")", () => {
      if (this.tokens.skip("*")) given.morePositional = this.expression();
      else if (this.tokens.skip("**")) given.moreNamed = this.expression();
      else if (this.tokens.peek(1).text === "=") given.named.push(this.namedArgument());
      else given.positional.push(this.expression());
    });
    return given;
  }

  private namedArgument(): [string, Expression] {
    const name = this.tokens.take("name");
    this.tokens.expect("=");
    return [name, this.expression()];
  }

  private primary(): Expression {
    const { tokens } = this;
    const { kind } = tokens.peek();
    if (kind === "integer" || kind === "fraction") return constant(numberOf(tokens.next()));
    if (kind === "string") return constant(this.text());
    if (tokens.skip("(")) return this.parenthesised();
    if (tokens.skip("[")) return { kind: "list", items: tokens.listUntil("]", () => this.expression()) };
    if (tokens.skip("{")) return { kind: "map", entries: tokens.listUntil("}", () => this.entry()) };
    const name = tokens.take("name");
    return CONSTANTS.has(name) ? constant(CONSTANTS.get(name) ?? null) : { kind: "name", name };
  }

  private text(): string {
    let text = "";
    while (this.tokens.peek().kind === "string") text += unquoted(this.tokens.next().text);
    return text;
  }

  private parenthesised(): Expression {
    const inner: Expression = this.tokens.sees(")") ? { kind: "tuple", items: [] } : this.tuple();
    this.tokens.expect(")");
    return inner;
  }

  private entry(): [Expression, Expression] {
    const key = this.expression();
    this.tokens.expect(":");
    return [key, this.expression()];
  }
}
