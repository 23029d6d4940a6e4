/**
 * In Jinja2, a name that a scope sets before it reads it is undefined from the start of that scope. So a loop
 * or a macro that runs earlier does not see the variable of that name. This spells that rule out in the tree.
 */

import { Undefined } from "../values.js";
import { type Body, constant, type MacroDefinition, type Statement, type Target } from "./tree.js";

type Inner = [body: Body, parameters: string[]];

/** `known` has the names that the scopes around this one mention, and its own parameters. */
export function hoist(body: Body, known: Iterable<string> = []): Body {
  const mentioned = new Set(known);
  const statements = [...flattened(body)];
  const direct = new Set(body);
  for (const statement of statements) {
    for (const name of namesRead(ownParts(statement))) mentioned.add(name);
    for (const name of namesSet(statement)) {
      if (!mentioned.has(name) && direct.has(statement)) body.unshift(unsetting(name, statement.line));
      mentioned.add(name);
    }
  }
  for (const [inner, parameters] of statements.flatMap(innerScopes))
    hoist(inner, [...mentioned, ...parameters]);
  return body;
}

function unsetting(name: string, line: number): Statement {
  return { kind: "set", target: name, value: constant(new Undefined(name)), line };
}

/** An `if` has no scope of its own. */
function* flattened(body: Body): Iterable<Statement> {
  for (const statement of body) {
    yield statement;
    if (statement.kind === "if") yield* flattened([...statement.then, ...statement.otherwise]);
  }
}

/** What is evaluated in the statement's own scope. */
function ownParts(node: Statement): unknown {
  if (node.kind === "if") return node.condition;
  if (node.kind === "for") return node.items;
  if (node.kind === "with") return node.bindings;
  if (node.kind === "call") return [node.callee, node.given];
  if (node.kind === "capture") return node.target ? [] : node.filters;
  return "value" in node ? node.value : [];
}

function namesRead(part: unknown): string[] {
  if (typeof part !== "object" || part === null) return [];
  const { kind, name } = part as { kind?: string; name: string };
  return kind === "name" ? [name] : Object.values(part).flatMap(namesRead);
}

function namesSet(node: Statement): string[] {
  if (node.kind === "macro") return [node.macro.name];
  return (node.kind === "set" || node.kind === "capture") && node.target ? namesIn(node.target) : [];
}

function namesIn(target: Target): string[] {
  return typeof target === "string" ? [target] : Array.isArray(target) ? target.flatMap(namesIn) : [];
}

function innerScopes(node: Statement): Inner[] {
  if (node.kind === "for")
    return [
      [node.body, namesIn(node.target)],
      [node.otherwise, []],
    ];
  if (node.kind === "with") return [[node.body, node.bindings.flatMap(([target]) => namesIn(target))]];
  if (node.kind === "macro") return [scopeOf(node.macro)];
  if (node.kind === "call") return [scopeOf(node.caller)];
  return node.kind === "capture" ? [[node.body, []]] : [];
}

function scopeOf({ body, parameters }: MacroDefinition): Inner {
  return [body, [...parameters.map(({ name }) => name), ...namesRead(parameters)]];
}
