/** Second: which profile the caller gets. */

import type { Bundle, Entry, Reason, Scope } from "./bundle.js";
import { asId, type Caller } from "./caller.js";
import { ProfileNotFound, ProfileUnavailable, quoted } from "./errors.js";
import { fold, identity, strip } from "./names.js";
import type { Id } from "./options.js";

export interface Choice {
  readonly entry: Entry | undefined;
  readonly reason: Reason;
}

export function select(
  bundle: Bundle,
  caller: Caller,
  request: Id | null | undefined,
  fallback: boolean,
): Choice {
  const scopes = visibleScopes(bundle, caller);
  if (request != null) {
    const text = typeof request === "string" ? request : asId(request, "the profile");
    const entry = scopes[0]?.ids.get(text) ?? find(scopes, text); // An exact id is the quick case.
    if (isServed(entry, caller)) return { entry, reason: "explicit" };
    if (!fallback) throw refusal(text, entry);
  }
  const scope = scopes.find((each) => isServed(each.default, caller));
  return { entry: scope?.default, reason: scope?.reason ?? "none" };
}

export function isServed(entry: Entry | undefined, caller: Caller): boolean {
  return entry !== undefined && entry.active && caller.now <= entry.expires;
}

/** The narrowest first. Nothing outside these scopes is ever looked at for this caller. */
export function visibleScopes(bundle: Bundle, { user, company }: Caller): Scope[] {
  const own = company === null ? undefined : bundle.scopesOf(company);
  const common = bundle.scopesOf(null);
  const personal = user === null ? [] : [own?.get(user), common?.get(user)];
  return [...personal, own?.get(null), common?.get(null)].filter((scope) => scope !== undefined);
}

function find(scopes: Scope[], request: string): Entry | undefined {
  const first = (look: (scope: Scope) => Entry | undefined) => scopes.map(look).find((entry) => entry);
  const [id, key] = [identity(strip(request)), fold(request)];
  return (
    first(({ ids }) => ids.get(id)) ??
    // A slug that is also its profile's name gives way to a narrower profile of that name.
    first(({ slugs, names }) => (slugs.get(key) === names.get(key) ? undefined : slugs.get(key))) ??
    first(({ names }) => names.get(key))
  );
}

function refusal(request: string, entry: Entry | undefined): Error {
  if (!entry) return new ProfileNotFound(`there is no profile ${quoted(request)} for this caller`);
  const state = entry.active ? `expired at ${entry.stored.expires}` : "is switched off";
  return new ProfileUnavailable(`the profile ${quoted(request)} ${state}`);
}
