/** One expression, parsed: what it mentions, and how to run it. */

import {
  celEnv,
  celFunc,
  type CelInput,
  type CelResult,
  CelScalar,
  type CelValue,
  isCelUint,
  listType,
  mapType,
  parse,
  plan,
} from "@bufbuild/cel";

import type { Path } from "../../stored.js";
import { CONVERSIONS } from "./conversions.js";
import { EQUALITY } from "./equality.js";
import { fieldAsWritten, respelt } from "./spelling.js";
import { TIMES } from "./times.js";

type Expr = NonNullable<ReturnType<typeof parse>["expr"]>;

const { BOOL, DOUBLE, DYN, INT, STRING, UINT } = CelScalar;
const [MAP, LIST] = [mapType(DYN, DYN), listType(DYN)];

/** The start of a message. A condition that fails with it is false. */
export const MISSING_KEY = "there is no key ";

// To the library, null and text are maps without keys. With these, to read a key of one is an error.
const MEMBERS = [
  celFunc("@has", [MAP, DYN], BOOL, (map, key) => map.get(key as string) !== undefined),
  celFunc("@member", [MAP, DYN], DYN, (map, key) => orElse(map.get(key as string), () => missing(key))),
  celFunc("@member", [LIST, DYN], DYN, (list, index) =>
    orElse(list.get(indexOf(index)), () => new Error("index out of bounds")),
  ),
];

// The library's own literal hides why a key failed, and takes 1.0 for a key, or 1u twice.
const LITERAL = celFunc("@map", [LIST], MAP, (parts) => {
  const keys = [...parts].filter((_, index) => index % 2 === 0).map(checkedKey);
  const distinct = new Set(
    keys.map((key) => (isCelUint(key) ? `uint ${key.value}` : `${typeof key} ${key}`)),
  );
  if (distinct.size < keys.length) throw new Error("a map has the same key twice");
  return new Map(keys.map((key, index) => [key, parts.get(2 * index + 1) as CelValue]));
});

function checkedKey(key: CelValue) {
  if (typeof key === "string" || typeof key === "bigint" || typeof key === "boolean" || isCelUint(key))
    return key;
  throw new Error("a map's key must be text, an integer or a boolean");
}

// To the library, a key whose value is null is not `in` its map.
const IN = [BOOL, DOUBLE, INT, STRING, UINT].map((type) =>
  celFunc("@in", [type, MAP], BOOL, (key, map) => map.get(key) !== undefined),
);

function orElse<T>(member: T | undefined, failure: () => Error): T {
  if (member === undefined) throw failure();
  return member;
}

/** `context.limits[company]` is a failure for a run with no company, and not a condition that is false. */
function missing(key: unknown): Error {
  const isKey = typeof key !== "object" || isCelUint(key);
  return new Error(
    isKey ? `${MISSING_KEY}${key as string}` : "a map's key must be text, a number or a boolean",
  );
}

function indexOf(given: unknown): number {
  const index = typeof given === "object" && given !== null && "value" in given ? given.value : given;
  if (typeof index === "bigint" || Number.isInteger(index)) return Number(index);
  throw new Error("a list's index must be an integer");
}

const ENVIRONMENT = celEnv({ funcs: [...CONVERSIONS, ...TIMES, ...EQUALITY, ...MEMBERS, LITERAL, ...IN] });

export class Program {
  /** Each mention of a variable: its name, and the keys that are written after it. */
  readonly mentions: Path[];
  readonly run: (variables: Record<string, CelInput>) => CelResult;

  constructor(source: string) {
    const parsed = parse(respelt(source));
    const root = parsed.expr;
    rewrite(root);
    this.mentions = mentionsIn(root);
    this.run = plan(ENVIRONMENT, parsed);
  }
}

function partsOf({ exprKind: kind }: Expr): Expr[] {
  switch (kind.case) {
    case "selectExpr":
      return [kind.value.operand as Expr];
    case "callExpr":
      return kind.value.target ? [kind.value.target, ...kind.value.args] : kind.value.args;
    case "listExpr":
      return kind.value.elements;
    case "structExpr":
      return kind.value.entries.flatMap(({ keyKind, value }) => [
        ...(keyKind.case === "mapKey" ? [keyKind.value] : []),
        value as Expr,
      ]);
    default:
      return [];
  }
}

/** Members and maps become calls of the functions above, and `matches(a, b)` the method that the library has. */
function rewrite(expr: Expr): void {
  const kind = expr.exprKind;
  if (isTypeName(expr)) return;
  partsOf(expr).forEach(rewrite);
  if (kind.case === "selectExpr") {
    const { operand, field, testOnly } = kind.value;
    expr.exprKind = callOf(testOnly ? "@has" : "@member", [
      operand as Expr,
      parse(JSON.stringify(fieldAsWritten(field))).expr,
    ]);
  } else if (kind.case === "callExpr" && kind.value.function === "_[_]") {
    kind.value.function = "@member";
  } else if (kind.case === "callExpr" && kind.value.function === "matches") {
    kind.value.target ??= kind.value.args.shift();
  } else if (kind.case === "structExpr" && !kind.value.messageName) {
    expr.exprKind = callOf("@map", [{ ...expr, exprKind: listOf(partsOf(expr)) }]);
  }
}

function listOf(elements: Expr[]): Expr["exprKind"] {
  return {
    case: "listExpr",
    value: { $typeName: "cel.expr.Expr.CreateList", elements, optionalIndices: [] },
  };
}

function callOf(name: string, args: Expr[]): Expr["exprKind"] {
  return { case: "callExpr", value: { $typeName: "cel.expr.Expr.Call", function: name, args } };
}

/** Such as google.protobuf.Timestamp. */
function isTypeName({ exprKind: kind }: Expr): boolean {
  if (kind.case === "selectExpr") return isTypeName(kind.value.operand as Expr);
  return kind.case === "identExpr" && kind.value.name === "google";
}

function mentionsIn(expr: Expr): Path[] {
  const path = pathOf(expr);
  return path ? [path] : partsOf(expr).flatMap(mentionsIn);
}

function pathOf({ exprKind: kind }: Expr): Path | undefined {
  if (kind.case === "identExpr") return [kind.value.name];
  if (kind.case !== "callExpr" || !["@member", "@has", "@in"].includes(kind.value.function)) return undefined;
  const [holder, key] = kind.value.function === "@in" ? kind.value.args.toReversed() : kind.value.args;
  const constant = key?.exprKind.case === "constExpr" ? key.exprKind.value.constantKind : undefined;
  if (!holder || constant?.case !== "stringValue") return undefined;
  const start = pathOf(holder);
  return start && [...start, constant.value];
}
