/** The text that statements write. */

import { ITEM, paid, pay, STEP } from "../costs.js";
import { Fault, Unsupported } from "../failure.js";
import { toText } from "../printing.js";
import { isTrue, itemsOf, Undefined, unfit, type Value } from "../values.js";
import { Callable, type Given, matched } from "./calls.js";
import { argumentsOf, callable, evaluate } from "./expressions.js";
import { apply } from "./filters.js";
import { Namespace } from "./functions.js";
import { Loop } from "./loop.js";
import type { Scope } from "./scope.js";
import type { Body, MacroDefinition, Statement, Target } from "./tree.js";

type Of<Kind> = Extract<Statement, { kind: Kind }>;
type Jump = "break" | "continue" | undefined;
type Output = string[];

export function execute(body: Body, scope: Scope): string {
  const output: Output = [];
  if (run(body, scope, output)) throw new Unsupported("`break` or `continue` here");
  return output.join("");
}

function run(body: Body, scope: Scope, output: Output): Jump {
  for (const statement of body) {
    scope.progress.line = statement.line;
    const jump = steer(statement, scope, output);
    if (jump) return jump;
  }
  return undefined;
}

function steer(node: Statement, scope: Scope, output: Output): Jump {
  switch (node.kind) {
    case "break":
    case "continue":
      return node.kind;
    case "if":
      return run(isTrue(evaluate(node.condition, scope)) ? node.then : node.otherwise, scope, output);
    case "for":
      return repeat(node, scope, output);
    case "with":
      return run(node.body, withBindings(node, scope), output);
    default:
      output.push(paid(textOf(node, scope)));
      return undefined;
  }
}

function textOf(node: Statement, scope: Scope): string {
  if (node.kind === "text") return node.text;
  if (node.kind === "print") return toText(evaluate(node.value, scope));
  if (node.kind === "capture") return capture(node, scope);
  if (node.kind === "call") return callWithBody(node, scope);
  if (node.kind === "do") evaluate(node.value, scope);
  if (node.kind === "set") assign(node.target, evaluate(node.value, scope), scope);
  if (node.kind === "macro") scope.set(node.macro.name, macro(node.macro, scope));
  return "";
}

function assign(target: Target, value: Value, scope: Scope): void {
  if (typeof target === "string") {
    scope.set(target, value);
  } else if (Array.isArray(target)) {
    const items = itemsOf(value);
    if (items.length !== target.length)
      throw new Fault(`${items.length} values go to ${target.length} names`);
    pay(ITEM * items.length);
    for (const [index, part] of target.entries()) assign(part, items[index] ?? null, scope);
  } else {
    const namespace = evaluate({ kind: "name", name: target.namespace }, scope);
    if (!(namespace instanceof Namespace)) throw unfit("setting an attribute", namespace);
    namespace.values.set(target.attribute, value);
  }
}

function withBindings({ bindings }: Of<"with">, scope: Scope): Scope {
  const inner = scope.inner();
  for (const [target, value] of bindings) assign(target, evaluate(value, scope), inner);
  return inner;
}

/** As in Jinja2, `else` runs unless some turn has reached its end. */
function repeat(node: Of<"for">, scope: Scope, output: Output): Jump {
  const loop = new Loop(chosen(node, scope));
  let hasEndedTurn = false;
  for (let item, jump; jump !== "break" && (item = loop.next()) !== undefined;) {
    const inner = turnScope(node, item, scope);
    inner.set("loop", loop);
    jump = run(node.body, inner, output);
    hasEndedTurn ||= !jump;
  }
  return hasEndedTurn ? undefined : run(node.otherwise, scope.inner(), output);
}

function* chosen(node: Of<"for">, scope: Scope): Generator<Value, undefined> {
  const items = itemsOf(evaluate(node.items, scope));
  const { length } = items;
  for (const item of items) {
    pay(STEP);
    scope.progress.line = node.line;
    if (!node.condition || isTrue(evaluate(node.condition, turnScope(node, item, scope)))) yield item;
    if (items.length !== length) throw new Unsupported("changing a list in a loop over it");
  }
}

function turnScope({ target }: Of<"for">, item: Value, scope: Scope): Scope {
  const inner = scope.inner();
  assign(target, item, inner);
  return inner;
}

/** The tag `filter`, or a `set` with a body. */
function capture({ target, filters, body }: Of<"capture">, scope: Scope): string {
  const inner = scope.inner();
  let value: Value = execute(body, inner);
  for (const { name, given } of filters) value = apply("filter", name, value, argumentsOf(given, inner));
  if (target === undefined) return toText(value);
  assign(target, value, scope);
  return "";
}

function callWithBody(node: Of<"call">, scope: Scope): string {
  const callee = callable(node.callee, scope);
  const { positional, named } = argumentsOf(node.given, scope);
  return toText(callee.call({ positional, named: new Map(named).set("caller", macro(node.caller, scope)) }));
}

function macro(definition: MacroDefinition, scope: Scope): Callable {
  return new Callable((given) => {
    pay(5 * STEP);
    const { line } = scope.progress;
    const text = execute(definition.body, macroScope(definition, given, scope));
    scope.progress.line = line;
    return text;
  });
}

function macroScope({ parameters }: MacroDefinition, given: Given, outer: Scope): Scope {
  const [scope, named] = [outer.inner(), new Map(given.named)];
  if (named.delete("caller")) scope.set("caller", given.named.get("caller") ?? null);
  const values = matched(
    parameters.map(({ name }) => name),
    { ...given, named },
  );
  for (const { name } of parameters) scope.set(name, new Undefined(name));
  for (const [name, value] of values) scope.set(name, value);
  for (const { name, fallback } of parameters) {
    if (fallback && !values.has(name)) scope.set(name, evaluate(fallback, scope));
  }
  return scope;
}
