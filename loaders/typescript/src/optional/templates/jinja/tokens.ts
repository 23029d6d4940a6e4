/** The parsers' view of a template: the next token, and the one after it. */

import { Fault } from "../failure.js";
import { Lexer, type Token } from "./lexer.js";

export class Tokens {
  private readonly lexer: Lexer;
  private readonly stream: Iterator<Token, undefined>;
  private readonly ahead: Token[] = [];

  constructor(text: string) {
    this.lexer = new Lexer(text);
    this.stream = this.lexer.tokens();
  }

  get line(): number {
    return this.ahead[0]?.line ?? this.lexer.line;
  }

  peek(distance = 0): Token {
    let token;
    while (!(token = this.ahead[distance])) {
      this.ahead.push(this.stream.next().value ?? { kind: "end", text: "the end", line: this.lexer.line });
    }
    return token;
  }

  next(): Token {
    const token = this.peek();
    this.ahead.shift();
    return token;
  }

  /** Whether one of these names or signs comes next. */
  sees(...words: string[]): boolean {
    const { kind, text } = this.peek();
    return (kind === "name" || kind === "sign") && words.includes(text);
  }

  get isAtClose(): boolean {
    return this.peek().kind === "close";
  }

  skip(...words: string[]): string | undefined {
    return this.sees(...words) ? this.next().text : undefined;
  }

  expect(word: string): void {
    if (!this.skip(word)) throw this.unexpected();
  }

  take(kind: Token["kind"]): string {
    if (this.peek().kind !== kind) throw this.unexpected();
    return this.next().text;
  }

  /** Items between commas, up to and with `closing`. A last comma is allowed. */
  listUntil<T>(closing: string, item: () => T): T[] {
    const items: T[] = [];
    while (!this.sees(closing)) {
      items.push(item());
      if (!this.skip(",")) break;
    }
    this.expect(closing);
    return items;
  }

  unexpected(): Fault {
    const { kind, text } = this.peek();
    return new Fault(`${kind === "string" ? "text in quotes" : `\`${text}\``} is not expected here`);
  }
}
