/** `Run.render`: a parameter's templates, and those that they read, filled in with a run's data. */

import { DataError, TemplateError } from "../../errors";
import { Braces } from "./braces";
import { isMap, toValue } from "./conversion";
import { metered, pay, STEP } from "./costs";
import { Failure, Fault, located } from "./failure";
import type * as jinja from "./jinja";
import type { Template } from "./template";
import { nameBelow, Unfilled } from "./unfilled";
import type { Value } from "./values";

type Values = Readonly<Record<string, unknown>>;

/** All that `render` needs of a bundle. */
export interface Templates {
  readonly syntaxes: ReadonlyMap<string, string>;
  readonly lockedNames: ReadonlySet<string>;
}

export function render(templates: Templates, name: string, data: Values, keywords: Values = {}): unknown {
  const syntax = templates.syntaxes.get(name);
  if (!syntax) throw new TemplateError(`'${name}' is not a template; in the schema, give it \`x-template\``);
  if (!Object.hasOwn(data, name)) throw new TemplateError(`this run has no value for '${name}'`);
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
    throw new DataError(`'${locked}' is locked by the schema, so a keyword cannot replace it`);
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
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Loaded on first use.
  return new (require("./jinja") as typeof jinja).Jinja(name, text);
}

function own(values: Values, name: string): unknown {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

class Filling {
  // By name, and then by text, since a key may hold a dot. Null while it is being filled in.
  private readonly texts = new Map<string, Map<string, string | null>>();

  constructor(
    private readonly templates: Templates,
    private readonly data: Values,
    private readonly keywords: Values,
  ) {}

  /** `name` is its dotted path. */
  value(value: unknown, name: string, syntax: string): unknown {
    if (typeof value === "string") return this.text(value, name, syntax);
    const below = (item: unknown, step: string | number) => {
      pay(STEP);
      return this.value(item, nameBelow(name, step), syntax);
    };
    if (Array.isArray(value)) return value.map(below);
    if (!isMap(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, below(item, key)]));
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
    const keyword = own(this.keywords, name);
    const value = keyword === undefined ? own(this.data, name) : keyword;
    if (value === undefined) return undefined;
    const syntax = this.templates.syntaxes.get(name);
    if (!syntax || value === null) return toValue(value);
    return new Unfilled((part, path) => this.value(part, path, syntax), value, name);
  };
}
