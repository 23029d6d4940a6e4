/** Finding a filter or a test by its name and paying for it; and the filters that apply others. */

import { ITEM, pay, STEP } from "../costs.js";
import { Fault, Unsupported } from "../failure.js";
import { asText, isTrue, itemsOf, plainText, Undefined, type Value } from "../values.js";
import { type Given, type Operation, REQUIRED, table, taking } from "./calls.js";
import { getter, LIST_FILTERS } from "./list-filters.js";
import { member } from "./members.js";
import { NUMBER_FILTERS } from "./number-filters.js";
import { TESTS } from "./tests.js";
import { TEXT_FILTERS } from "./text-filters.js";
import { weigh, weighArguments } from "./weight.js";

// These do not look inside their subject.
const FREE = new Set([
  "length",
  "count",
  "default",
  "d",
  "first",
  "last",
  "defined",
  "undefined",
  "none",
  "mapping",
]);
// These pass over text once, and quickly. Any other may take a step for each character.
const QUICK = new Set(["lower", "upper", "trim", "safe", "string", "replace", "truncate", "indent"]);

export function apply(kind: "filter" | "test", name: string, subject: Value, given: Given): Value {
  const operation = (kind === "filter" ? FILTERS : TESTS).get(name);
  if (!operation) throw new Unsupported(`the ${kind} \`${name}\``);
  pay(STEP);
  weighArguments(given);
  if (!FREE.has(name)) weigh(subject);
  if (!FREE.has(name) && !QUICK.has(name)) pay((ITEM / 2) * (asText(subject)?.length ?? 0));
  return operation(subject, given);
}

/** These filters take what is false, such as null, for an empty list. */
function itemsIfAny(subject: Value): readonly Value[] {
  return isTrue(subject) ? itemsOf(subject) : [];
}

function first({ positional: [head, ...positional], named }: Given): [Value, Given] {
  if (head === undefined) throw new Fault("a filter lacks its first argument");
  return [head, { positional, named }];
}

const mapToAttribute = taking({ attribute: REQUIRED, default: null }, (subject: Value, given) => {
  return itemsIfAny(subject).map(getter(given.attribute, given.default));
});

const map: Operation = (subject, given) => {
  if (!given.positional.length) return mapToAttribute(subject, given);
  const [name, rest] = first(given);
  return itemsIfAny(subject).map((item) => apply("filter", plainText(name), item, rest));
};

function passes(value: Value, given: Given): boolean {
  if (!given.positional.length) return isTrue(value);
  const [name, rest] = first(given);
  return isTrue(apply("test", plainText(name), value, rest));
}

function selecting(keeps: boolean, by: "item" | "attribute"): Operation {
  return (subject, given) => {
    const [attribute, test] = by === "item" ? [null, given] : first(given);
    const get = getter(attribute);
    return itemsIfAny(subject).filter((item) => passes(get(item), test) === keeps);
  };
}

const orDefault = taking({ default_value: "", boolean: false }, (subject: Value, given) => {
  const isLacking = subject instanceof Undefined || (isTrue(given.boolean) && !isTrue(subject));
  return isLacking ? given.default_value : subject;
});

const FILTERS = table<Operation>({
  ...TEXT_FILTERS,
  ...NUMBER_FILTERS,
  ...LIST_FILTERS,
  default: orDefault,
  d: orDefault,
  attr: taking({ attribute: REQUIRED }, (subject, { attribute }) => member(subject, plainText(attribute))),
  map,
  select: selecting(true, "item"),
  reject: selecting(false, "item"),
  selectattr: selecting(true, "attribute"),
  rejectattr: selecting(false, "attribute"),
});
