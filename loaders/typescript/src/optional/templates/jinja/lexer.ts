/** Cuts a template into its text and the words of its tags, and applies white space control. */

import { Fault } from "../failure.js";
import { SPACE, strip } from "../text.js";

export interface Token {
  kind: "text" | "open" | "close" | "name" | "string" | "integer" | "fraction" | "sign" | "end";
  text: string;
  line: number;
}

const GAP = `[${SPACE}]*`;
const END_OF_BLOCK = `\\+%\\}|-%\\}${GAP}|%\\}`;
const OPENING = /\{([{%#])([-+]?)/g;
const RAW = new RegExp(`${GAP}raw${GAP}(?:-%\\}${GAP}|%\\})`, "y");
const END_OF_RAW = new RegExp(`\\{%([-+]?)${GAP}endraw${GAP}(?:${END_OF_BLOCK})`, "g");
const END_OF_COMMENT = new RegExp(`-#\\}${GAP}|#\\}`, "g");
const END_OF_PRINT = new RegExp(`-\\}\\}${GAP}|\\}\\}`, "y");
const END_OF_STATEMENT = new RegExp(END_OF_BLOCK, "y");
const SPACES = new RegExp(GAP, "y");
const DIGITS = "\\d+(?:_\\d+)*";
const WORDS: [Token["kind"], RegExp][] = [
  ["fraction", new RegExp(`(?<!\\.)${DIGITS}(?:(?:\\.${DIGITS})?e[+-]?${DIGITS}|\\.${DIGITS})`, "iy")],
  ["integer", /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy],
  ["name", /[\p{XID_Start}_]\p{XID_Continue}*/uy],
  ["string", /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/sy],
  ["sign", /\/\/|\*\*|[=!<>]=|[-+*/%~[\](){}<>=.:|,]/y],
];

export class Lexer {
  line = 1;
  private position = 0;
  private readonly source: string;

  constructor(text: string) {
    this.source = text.replace(/\r\n?/g, "\n");
  }

  *tokens(): Generator<Token, undefined> {
    for (let opening; (opening = this.find(OPENING));) {
      yield this.textBefore(opening, opening[2]);
      if (opening[1] === "#") this.skipComment();
      else if (opening[1] === "%" && this.take(RAW)) yield this.raw();
      else yield* this.tag(`{${opening[1]}`);
    }
    yield { kind: "text", text: this.source.slice(this.position), line: this.line };
  }

  private textBefore(match: RegExpExecArray, control: string | undefined): Token {
    const { line } = this;
    const text = this.source.slice(this.position, match.index);
    this.pass(match);
    return { kind: "text", text: control === "-" ? strip(text, null, "right") : text, line };
  }

  private skipComment(): void {
    const end = this.find(END_OF_COMMENT);
    if (!end) throw new Fault("a comment has no end");
    this.pass(end);
  }

  private raw(): Token {
    const end = this.find(END_OF_RAW);
    if (!end) throw new Fault("`raw` has no `endraw`");
    return this.textBefore(end, end[1]);
  }

  private *tag(opening: string): Generator<Token> {
    yield { kind: "open", text: opening, line: this.line };
    for (let depth = 0; ;) {
      this.take(SPACES);
      if (depth === 0 && this.take(opening === "{{" ? END_OF_PRINT : END_OF_STATEMENT)) break;
      const word = this.word();
      if (word.kind === "sign")
        depth += Number("([{".includes(word.text)) - Number(")]}".includes(word.text));
      yield word;
    }
    yield { kind: "close", text: "the end of the tag", line: this.line };
  }

  private word(): Token {
    const { line } = this;
    for (const [kind, pattern] of WORDS) {
      const text = this.take(pattern);
      if (text) return { kind, text, line };
    }
    throw new Fault("a tag has no end, or holds a sign that Jinja does not know");
  }

  private find(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.position;
    return pattern.exec(this.source);
  }

  private take(pattern: RegExp): string | undefined {
    const match = this.find(pattern);
    if (match) this.pass(match);
    return match?.[0];
  }

  private pass(match: RegExpExecArray): void {
    for (const end = match.index + match[0].length; this.position < end; this.position++) {
      if (this.source[this.position] === "\n") this.line++;
    }
  }
}
