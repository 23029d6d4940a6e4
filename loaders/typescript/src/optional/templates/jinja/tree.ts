/** A parsed template. */

import type { Value } from "../values.js";

export interface Arguments {
  positional: Expression[];
  named: [string, Expression][];
  // What follows `*` and `**`.
  morePositional?: Expression;
  moreNamed?: Expression;
}

export interface Applied {
  name: string;
  given: Arguments;
}

export type Expression =
  | { kind: "constant"; value: Value }
  | { kind: "name"; name: string }
  | { kind: "list" | "tuple" | "concat"; items: Expression[] }
  | { kind: "map"; entries: [Expression, Expression][] }
  | { kind: "member"; owner: Expression; key: Expression }
  | { kind: "slice"; owner: Expression; bounds: Expression[] }
  | { kind: "call"; callee: Expression; given: Arguments }
  | ({ kind: "filter" | "test"; subject: Expression } & Applied)
  | { kind: "unary"; operator: string; operand: Expression }
  | { kind: "binary"; operator: string; left: Expression; right: Expression }
  | { kind: "compare"; first: Expression; rest: [operator: string, Expression][] }
  | { kind: "conditional"; condition: Expression; then: Expression; otherwise: Expression };

/** A name, several names, or an attribute of a namespace. */
export type Target = string | Target[] | { namespace: string; attribute: string };

export interface MacroDefinition {
  name: string;
  parameters: { name: string; fallback?: Expression }[];
  body: Body;
}

export type Action =
  | { kind: "text"; text: string }
  | { kind: "print" | "do"; value: Expression }
  | { kind: "if"; condition: Expression; then: Body; otherwise: Body }
  | {
      kind: "for";
      target: Target;
      items: Expression;
      condition: Expression | null;
      body: Body;
      otherwise: Body;
    }
  | { kind: "set"; target: Target; value: Expression }
  | { kind: "capture"; target?: Target; filters: Applied[]; body: Body }
  | { kind: "with"; bindings: [Target, Expression][]; body: Body }
  | { kind: "macro"; macro: MacroDefinition }
  | { kind: "call"; callee: Expression; given: Arguments; caller: MacroDefinition }
  | { kind: "break" | "continue" };

export type Statement = Action & { line: number };
export type Body = Statement[];

export function constant(value: Value): Expression {
  return { kind: "constant", value };
}
