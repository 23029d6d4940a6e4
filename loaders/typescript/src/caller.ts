/** First: who is asking. The arguments of `resolve`, checked, and joined with a parent run's. */

import type { Bundle } from "./bundle.js";
import { DataError, ProfileUnavailable, quoted } from "./errors.js";
import { identity } from "./names.js";
import type { Id, ResolveOptions } from "./options.js";
import type { RunRecord } from "./run.js";
import { toSeconds } from "./time.js";
import { type Data, exactAt, get, isMap, keysOf, kindOf, mapOf } from "./values.js";

export interface Caller {
  readonly user: string | null;
  /** Its folder name, or its id as given when the bundle does not know it. */
  readonly company: string | null;
  readonly unit: string | null;
  readonly context: Data;
  /** In seconds since 1970. */
  readonly now: number;
  readonly data: ReadonlyMap<string, unknown>;
  readonly prefer: "data" | "profile";
  readonly parent?: {
    readonly record: RunRecord;
    /** The names in `data` that are not from the parent. */
    readonly ownNames: ReadonlySet<string>;
  };
}

export interface Parent {
  readonly caller: Caller;
  readonly record: RunRecord;
  readonly data: object;
}

const NOTHING: ReadonlyMap<string, unknown> = new Map();

export function identify(bundle: Bundle, options: ResolveOptions): Caller {
  const { user, company, unit, context, now, data } = options;
  const prefer = options.prefer ?? "data";
  if (prefer !== "data" && prefer !== "profile") throw new DataError('prefer must be "data" or "profile"');
  return {
    data: data == null ? NOTHING : new Map(membersOf(data, "data")),
    context: context == null ? {} : contextOf(context),
    user: user == null ? null : asId(user, "user"),
    company: company == null ? null : servedCompany(bundle, asId(company, "company")),
    unit: unit == null ? null : asId(unit, "unit"),
    now: now == null ? Date.now() / 1000 : instant(now),
    prefer,
  };
}

/** A sub-agent acts for its parent's caller, and takes the parent run's data below its own. */
export function inherit(bundle: Bundle, own: Caller, parent: Parent, hasOwnTime: boolean): Caller {
  const { user, company, unit, context, now } = parent.caller;
  const served = company === null ? null : servedCompany(bundle, identity(company));
  const inherited = membersOf(parent.data, "the parent's data").filter(([name]) =>
    bundle.takesFromParent(name),
  );
  return {
    user: same("user", own.user, user),
    company: same("company", own.company, served),
    unit: own.unit || unit,
    context: { ...context, ...own.context },
    now: hasOwnTime ? own.now : now,
    data: new Map([...inherited, ...own.data]),
    prefer: own.prefer,
    parent: { record: parent.record, ownNames: new Set(own.data.keys()) },
  };
}

export function asId(value: Id, what: string): string {
  if (typeof value === "string") return identity(value);
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return String(value);
  const kind = typeof value === "number" ? "a fraction or a number past 2^53" : kindOf(value);
  throw new DataError(`${what} must be a string or an integer, not ${kind}`);
}

/** A member that is undefined is absent, as it is in JSON. */
function membersOf(given: object, what: string): [string, unknown][] {
  if (!isMap(given)) throw new DataError(`${what} must be a plain object, not ${kindOf(given)}`);
  const present = keysOf(given).filter((key) => given[key] !== undefined);
  return present.map((key) => [key, exactAt(given, key)]);
}

function contextOf(given: object): Data {
  return mapOf(membersOf(given, "context").map(([key]) => [key, (given as Data)[key]]));
}

function instant(now: Date | string): number {
  try {
    return toSeconds(now);
  } catch {
    throw new DataError("now must be a Date, or a time in ISO 8601 such as 2027-01-31T09:00Z");
  }
}

function servedCompany(bundle: Bundle, company: string): string {
  const known = bundle.companyNames.get(company);
  if (known === undefined && bundle.onlyListedCompanies) {
    throw new ProfileUnavailable(`the company ${quoted(company)} is not listed`);
  }
  if (known !== undefined && get(bundle.companies, known)?.active === false) {
    throw new ProfileUnavailable(`the company ${quoted(company)} is switched off`);
  }
  return known ?? company;
}

function same(what: string, own: string | null, parents: string | null): string | null {
  if (own !== null && parents !== null && own !== parents) {
    throw new DataError(`a sub-agent's run cannot have another ${what} than its parent's`);
  }
  return parents ?? own;
}
