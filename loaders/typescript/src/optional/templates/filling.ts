/** `Run.render`: a parameter's templates, and those that they read, filled in with a run's data. */

import type { Templates } from "../../bundle.js";
import { DataError, quoted, TemplateError } from "../../errors.js";
import { clone, type Data, exactAt, get, isMap } from "../../values.js";
import * as optional from "../index.js";
import { Braces } from "./braces.js";
import { toValue } from "./conversion.js";
import { metered, pay, STEP } from "./costs.js";
import { Failure, Fault, located } from "./failure.js";
import type { Template } from "./template.js";
import { nameBelow, Unfilled } from "./unfilled.js";
import type { Value } from "./values.js";

export function render(templates: Templates, name: string, data: Data, keywords: Data): unknown {
  const syntax = templates.syntaxes.get(name);
  if (!syntax)
    throw new TemplateError(`${quoted(name)} is not a template; in the schema, give it \`x-template\``);
  if (!Object.hasOwn(data, name)) throw new TemplateError(`this run has no value for ${quoted(name)}`);
  checkKeywords(keywords, templates);
  try {
    return metered(() => new Filling(templates, data, keywords).value(data[name], name, syntax));
  } catch (error) {
    const failure = located(error, name, 1);
    throw failure instanceof Failure ? new TemplateError(failure.message) : error;
  }
}

function checkKeywords(keywords: unknown, { lockedNames }: Templates): void {
  if (!isMap(keywords)) throw new DataError("the variables of render must be a plain object");
  const locked = Object.keys(keywords).find((name) => lockedNames.has(name) && keywords[name] !== undefined);
  if (locked !== undefined) {
    throw new DataError(`${quoted(locked)} is locked by the schema, so a keyword cannot replace it`);
  }
}

const MOST_KEPT = 4096;
const kept = new Map<string, Map<string, Template>>();

function compiled(name: string, text: string, syntax: string): Template {
  const byText = kept.get(syntax) ?? new Map<string, Template>();
  const template = byText.get(text) ?? compile(name, text, syntax);
  if (byText.size >= MOST_KEPT) byText.clear();
  kept.set(syntax, byText.set(text, template));
  return template;
}

function compile(name: string, text: string, syntax: string): Template {
  if (syntax !== "jinja" || !text.includes("{")) return new Braces(text, syntax);
  return new (optional.jinja().Jinja)(name, text);
}

class Filling {
  // By name, and then by text, since a key may hold a dot. Null while it is being filled in.
  private readonly texts = new Map<string, Map<string, string | null>>();

  constructor(
    private readonly templates: Templates,
    private readonly data: Data,
    private readonly keywords: Data,
  ) {}

  /** `name` is its dotted path. */
  value(value: unknown, name: string, syntax: string): unknown {
    if (typeof value === "string") return this.text(value, name, syntax);
    if (!Array.isArray(value) && !isMap(value)) return value;
    const copy = clone(value) as Data;
    for (const [key, item] of Object.entries(copy)) {
      pay(STEP);
      copy[key] = this.value(item, nameBelow(name, Array.isArray(value) ? Number(key) : key), syntax);
    }
    return copy;
  }

  private text(text: string, name: string, syntax: string): string {
    const known = this.texts.get(name) ?? new Map<string, string | null>();
    if (known.get(text) === null) throw new Failure(new Fault("it reads itself"), name, 1);
    if (!known.has(text)) {
      this.texts.set(name, known.set(text, null));
      known.set(text, compiled(name, text, syntax).fill(name, this.variable));
    }
    return known.get(text) ?? "";
  }

  private readonly variable = (name: string): Value | Unfilled | undefined => {
    const value = exactAt(get(this.keywords, name) === undefined ? this.data : this.keywords, name);
    if (value === undefined) return undefined;
    const syntax = this.templates.syntaxes.get(name);
    if (!syntax || value === null) return toValue(value);
    return new Unfilled((part, path) => this.value(part, path, syntax), value, name);
  };
}
