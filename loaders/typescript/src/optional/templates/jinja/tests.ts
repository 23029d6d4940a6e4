/** What can follow `is`. */

import { Unsupported } from "../failure.js";
import { toText } from "../printing.js";
import { asNumber, asText, Dict, Markup, NO_ELSE, Tuple, Undefined, type Value, View } from "../values.js";
import { Callable, type Operation, plain, REQUIRED, table, taking } from "./calls.js";
import { areEqual, COMPARISONS } from "./comparing.js";
import { operate } from "./operators.js";
import { isLower, isUpper } from "./text-methods.js";

const SYNONYMS = {
  "==": ["eq", "equalto"],
  "!=": ["ne"],
  "<": ["lt", "lessthan"],
  "<=": ["le"],
  ">": ["gt", "greaterthan"],
  ">=": ["ge"],
  in: [],
};

function* comparisons(): Iterable<[string, Operation]> {
  for (const [operator, synonyms] of Object.entries(SYNONYMS)) {
    const compare = COMPARISONS.get(operator) ?? areEqual;
    const test = taking({ other: REQUIRED }, (subject: Value, { other }) => compare(subject, other));
    for (const name of [operator, ...synonyms]) yield [name, test];
  }
}

function leaves(subject: Value, divisor: Value, remainder: bigint): boolean {
  return areEqual(operate("%", subject, divisor), remainder);
}

function isSequence(subject: Value): boolean {
  const isCollection = Array.isArray(subject) || subject instanceof Tuple || subject instanceof Dict;
  const isRange = subject instanceof View && subject.type === "range";
  return isCollection || isRange || subject === NO_ELSE || asText(subject) !== undefined;
}

function isIterable(subject: Value): boolean {
  if (subject instanceof Undefined && subject !== NO_ELSE) throw subject.fault();
  return isSequence(subject) || subject instanceof View;
}

/** Whether two equal numbers or texts are one object is Python's own affair. */
function isSame(subject: Value, other: Value): boolean {
  if (other !== null && typeof other !== "boolean")
    throw new Unsupported("`sameas` on this value", "use `==`");
  return subject === other;
}

export const TESTS = table<Operation>({
  ...Object.fromEntries(comparisons()),
  defined: plain((subject) => !(subject instanceof Undefined)),
  undefined: plain((subject) => subject instanceof Undefined),
  none: plain((subject) => subject === null),
  true: plain((subject) => subject === true),
  false: plain((subject) => subject === false),
  boolean: plain((subject) => typeof subject === "boolean"),
  integer: plain((subject) => typeof subject === "bigint"),
  float: plain((subject) => typeof subject === "number"),
  number: plain((subject) => asNumber(subject) !== undefined),
  string: plain((subject) => asText(subject) !== undefined),
  mapping: plain((subject) => subject instanceof Dict),
  escaped: plain((subject) => subject instanceof Markup),
  callable: plain((subject) => subject instanceof Callable || subject instanceof Undefined),
  sequence: plain(isSequence),
  iterable: plain(isIterable),
  lower: plain((subject) => isLower(toText(subject))),
  upper: plain((subject) => isUpper(toText(subject))),
  odd: plain((subject) => leaves(subject, 2n, 1n)),
  even: plain((subject) => leaves(subject, 2n, 0n)),
  divisibleby: taking({ num: REQUIRED }, (subject, { num }) => leaves(subject, num, 0n)),
  sameas: taking({ other: REQUIRED }, (subject, { other }) => isSame(subject, other)),
});
