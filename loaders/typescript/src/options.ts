/** What an application passes to the loader. */

import { DataError, quoted } from "./errors.js";
import type { JsonLinesLog, LogEvent } from "./optional/log.js";
import type { IntegrationTable } from "./optional/table.js";
import type { Run } from "./run.js";
import type { ChannelOptions, Logger, Wanted } from "./source.js";
import { type Data, isMap, kindOf } from "./values.js";

/** The type of `run.data` when the application names none. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- As with JSON.parse, only the caller knows.
export type AnyData = Record<string, any>;

export type Id = string | number | bigint;

/** `company` is a folder name, and `companyId` its `id` from the settings. Null or undefined is no value. */
export type IntegrationLookup = (
  company: string,
  integration: string,
  field: string,
  companyId: string,
) => unknown;

/** What a function sees of its run. */
export interface FunctionScope {
  readonly params: AnyData;
  readonly context: AnyData;
  readonly user: string | null;
  readonly company: string | null;
  readonly env: string | null;
  readonly now: Date;
}

/** It gives JSON of its parameter's type, or a promise of that. */
export type ProfileFunction = (scope: FunctionScope, args: AnyData[string]) => unknown;

export interface LoadOptions extends Wanted, ChannelOptions {
  /** Seconds between looks at the file or channel. */
  reloadEvery?: number | undefined;
  /** For external integrations. */
  integrations?: IntegrationLookup | IntegrationTable | undefined;
  /** The application's functions, by name. */
  functions?: Readonly<Record<string, ProfileFunction>> | undefined;
  /** Values by parameter name that stand in for decryption, on a laptop or in tests. */
  secrets?: Readonly<Record<string, unknown>> | undefined;
  /** Gets each run's record and outcome. */
  onEvent?: ((event: LogEvent) => unknown) | JsonLinesLog | undefined;
  /** `console` if absent. */
  logger?: Logger | undefined;
}

export interface CallerOptions {
  /** Who is calling. Take it from your own authentication. */
  user?: Id | null | undefined;
  company?: Id | null | undefined;
  /** In place of the clock. Text is ISO 8601, and UTC if it has no zone. */
  now?: Date | string | null | undefined;
}

export interface ResolveOptions extends CallerOptions {
  /** The caller's values, laid over the profile's. */
  data?: object | null | undefined;
  /** "profile" lays the profile's values over the caller's instead. */
  prefer?: "data" | "profile" | undefined;
  /** Facts for conditions, expressions and functions. They do not go into the data. */
  context?: object | null | undefined;
  /** Move on to the defaults when the profile is unknown, inactive or expired. */
  fallback?: boolean | undefined;
  /** What experiments assign, in place of the user or company. */
  unit?: Id | null | undefined;
  /** The run of the agent that calls this one. */
  parent?: Run<object> | null | undefined;
}

const OF_A_CALLER = ["user", "company", "now"];
const OPTIONS = {
  load: [
    "agent",
    "env",
    "company",
    "trust",
    "cache",
    "headers",
    "reloadEvery",
    "integrations",
    "functions",
    "secrets",
    "onEvent",
    "logger",
  ],
  available: OF_A_CALLER,
  resolve: [...OF_A_CALLER, "data", "prefer", "context", "fallback", "unit", "parent"],
};

type Kind = readonly [words: string, fits: (value: unknown) => boolean];

const hasMethod = (value: unknown, name: string) => typeof (Object(value) as Data)[name] === "function";
const TEXT: Kind = ["a string", (value) => typeof value === "string"];
// Not `isMap`, since `process.env` and a module will do. A Map or a Headers would seem empty.
const BY_NAME: Kind = [
  "a plain object",
  (value) => typeof value === "object" && !(Symbol.iterator in Object(value)),
];
const functionOr = (words: string, method: string): Kind => [
  `a function or ${words}`,
  (value) => typeof value === "function" || hasMethod(value, method),
];

const KINDS: Record<string, Kind> = {
  agent: TEXT,
  env: TEXT,
  company: TEXT,
  cache: TEXT,
  headers: BY_NAME,
  functions: BY_NAME,
  secrets: BY_NAME,
  integrations: functionOr("an IntegrationTable", "lookUp"),
  onEvent: functionOr("a JsonLinesLog", "write"),
  logger: ["an object with a method `error`", (value) => hasMethod(value, "error")],
};

/** Or an option of the wrong kind would be ignored, or would fail only once something else has. */
export function checkLoadOptions(options: LoadOptions): void {
  checkOptions("load", options);
  for (const [name, [words, fits]] of Object.entries(KINDS)) {
    const value = (options as Data)[name];
    if (value != null && !fits(value)) throw new DataError(`${name} must be ${words}, not ${kindOf(value)}`);
  }
}

/** A misspelt `company` or `trust` must not pass for an absent one. */
export function checkOptions(method: keyof typeof OPTIONS, options: unknown): void {
  if (!isMap(options))
    throw new DataError(`${method} takes a plain object of options, not ${kindOf(options)}`);
  const known = OPTIONS[method];
  const stranger = Object.keys(options).find((name) => !known.includes(name));
  if (stranger !== undefined) {
    throw new DataError(`${method} has no option ${quoted(stranger)}; its options are ${known.join(", ")}`);
  }
}
