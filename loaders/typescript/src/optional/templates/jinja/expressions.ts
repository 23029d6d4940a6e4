/** The value of an expression. */

import { paid, pay } from "../costs.js";
import { toText } from "../printing.js";
import { Unfilled } from "../unfilled.js";
import { Dict, isTrue, itemsOf, plainText, Tuple, Undefined, unfit, type Value } from "../values.js";
import { Callable, type Given } from "./calls.js";
import { COMPARISONS } from "./comparing.js";
import { apply } from "./filters.js";
import { FUNCTIONS } from "./functions.js";
import { member, slice } from "./members.js";
import { operate, signed } from "./operators.js";
import type { Scope } from "./scope.js";
import type { Arguments, Expression } from "./tree.js";
import { weigh } from "./weight.js";

const NODE = 10;

type Of<Kind> = Extract<Expression, { kind: Kind }>;

export function evaluate(node: Expression, scope: Scope): Value {
  pay(NODE);
  switch (node.kind) {
    case "constant":
      return node.value;
    case "name":
    case "member":
      return filled(reach(node, scope));
    case "list":
      return all(node.items, scope);
    case "tuple":
      return new Tuple(all(node.items, scope));
    case "concat":
      return all(node.items, scope).map(toText).map(paid).join("");
    case "map":
      return new Dict(node.entries.map(([key, value]) => [evaluate(key, scope), evaluate(value, scope)]));
    case "slice":
      return slice(evaluate(node.owner, scope), all(node.bounds, scope));
    case "call":
      return callable(node.callee, scope).call(argumentsOf(node.given, scope));
    case "filter":
    case "test":
      return apply(node.kind, node.name, evaluate(node.subject, scope), argumentsOf(node.given, scope));
    case "unary":
      return unary(node.operator, evaluate(node.operand, scope));
    case "binary":
      return binary(node, scope);
    case "compare":
      return compare(node, scope);
    case "conditional":
      return evaluate(isTrue(evaluate(node.condition, scope)) ? node.then : node.otherwise, scope);
  }
}

function all(nodes: Expression[], scope: Scope): Value[] {
  return nodes.map((node) => evaluate(node, scope));
}

function filled(value: Value | Unfilled): Value {
  return value instanceof Unfilled ? value.filled() : value;
}

/** Follows a path such as `a.b[0]` into another template, and leaves the rest of that unfilled. */
function reach(node: Expression, scope: Scope): Value | Unfilled {
  if (node.kind === "name") return scope.get(node.name);
  if (node.kind !== "member") return evaluate(node, scope);
  const owner = reach(node.owner, scope);
  const step = node.key.kind === "constant" ? node.key.value : null;
  const isOutright = owner instanceof Unfilled && (typeof step === "string" || typeof step === "bigint");
  const part = isOutright ? owner.part(typeof step === "string" ? step : Number(step)) : undefined;
  return part ?? member(filled(owner), evaluate(node.key, scope));
}

export function callable(node: Expression, scope: Scope): Callable {
  // In `tasks.items()`, `items` is not a part of a template.
  const value =
    node.kind === "member"
      ? member(evaluate(node.owner, scope), evaluate(node.key, scope))
      : evaluate(node, scope);
  const found = value instanceof Undefined && node.kind === "name" ? FUNCTIONS.get(node.name) : value;
  if (!(found instanceof Callable)) throw unfit("a call", value);
  return found;
}

export function argumentsOf(given: Arguments, scope: Scope): Given {
  const positional = all(given.positional, scope);
  const named = new Map(given.named.map(([name, node]) => [name, evaluate(node, scope)]));
  const more = given.morePositional ? itemsOf(weighed(given.morePositional, scope)) : [];
  for (const [name, value] of given.moreNamed ? entriesOf(weighed(given.moreNamed, scope)) : []) {
    named.set(plainText(name), value);
  }
  return { positional: [...positional, ...more], named };
}

function entriesOf(value: Value) {
  if (!(value instanceof Dict)) throw unfit("`**`", value);
  return value.entries();
}

function weighed(node: Expression, scope: Scope): Value {
  const value = evaluate(node, scope);
  weigh(value);
  return value;
}

function unary(operator: string, operand: Value): Value {
  return operator === "not" ? !isTrue(operand) : signed(operator, operand);
}

function binary({ operator, left, right }: Of<"binary">, scope: Scope): Value {
  const first = evaluate(left, scope);
  if (operator !== "and" && operator !== "or") return operate(operator, first, evaluate(right, scope));
  return isTrue(first) === (operator === "or") ? first : evaluate(right, scope);
}

function compare({ first, rest }: Of<"compare">, scope: Scope): boolean {
  let left = weighed(first, scope);
  for (const [operator, node] of rest) {
    const right = weighed(node, scope);
    if (!COMPARISONS.get(operator)?.(left, right)) return false;
    left = right;
  }
  return true;
}
