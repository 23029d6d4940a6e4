/** A bundle in memory, indexed so that no lookup grows with the number of tenants. */

import { Contents } from "./contents.js";
import { BundleError, quoted } from "./errors.js";
import { parseJson } from "./json.js";
import { fold, identity } from "./names.js";
import * as optional from "./optional/index.js";
import type { Layer } from "./optional/layers.js";
import type { Nesting, Spot } from "./optional/nested.js";
import type { Document, Parameter, StoredPart, StoredProfile, StoredSources } from "./stored.js";
import { toSeconds } from "./time.js";
import { entriesOf, get, type ValueMap } from "./values.js";

export type Reason = "explicit" | "user-default" | "company-default" | "agent-default" | "none";

/** All that `Run.render` needs of a bundle. */
export interface Templates {
  /** By parameter: jinja, braces or adk. */
  readonly syntaxes: ReadonlyMap<string, string>;
  /** What a keyword may not replace. */
  readonly lockedNames: ReadonlySet<string>;
}

export interface Release {
  readonly serial: number;
  readonly commit: string;
}

/** What a profile does, whatever the format that it was stored in. */
export interface Behaviour extends StoredSources {
  readonly params: ValueMap;
  readonly layers: readonly Layer[];
}

export interface Entry extends Behaviour {
  readonly stored: StoredProfile;
  readonly active: boolean;
  readonly expires: number;
}

/** The profiles of one company, one user, one user in one company, or everyone. */
export class Scope {
  readonly ids = new Map<string, Entry>();
  readonly slugs = new Map<string, Entry>();
  readonly names = new Map<string, Entry>();
  default: Entry | undefined;

  constructor(readonly reason: Reason) {}

  add(entry: Entry): void {
    const { id, slug, name } = entry.stored;
    this.ids.set(identity(id ?? slug), entry);
    this.slugs.set(fold(slug), entry);
    // Otherwise the name is the slug, and slugs are searched first.
    if (name !== undefined) this.names.set(fold(name), entry);
    if (entry.active && entry.stored.default) this.default = entry;
  }
}

/** By user. Under null is the scope that all its users see. */
type Scopes = Map<string | null, Scope>;

/** What the stages of `resolve` read. They never see how the document stores it. */
export class Bundle {
  readonly agent: string;
  readonly env: string | null;
  readonly onlyCompany: string | null;
  readonly digest: string;
  readonly loadedAt = new Date();
  /** When it came from a channel. */
  readonly release: Release | null = null;
  readonly parameters: ReadonlyMap<string, Parameter>;
  readonly nesting: Nesting | undefined;
  readonly templates: Templates;
  readonly secretFiles: Document["secret_files"];
  readonly records: Document["integrations"];
  readonly companies: Document["companies"];
  readonly onlyListedCompanies: boolean;
  /** Folder names, by folder name and by id. */
  readonly companyNames = new Map<string, string>();
  private readonly othersFromParent: boolean;
  private readonly contents = new Contents();
  private readonly scopes = new Map<string | null, Scopes>();
  /** By company, the JSON text of those that no run has needed yet. */
  private readonly unopened: Map<string | null, string>;

  constructor(document: Document) {
    try {
      this.agent = document.agent;
      this.env = document.env;
      this.onlyCompany = document.only_company ?? null;
      this.digest = document.digest;
      this.parameters = new Map(Object.entries(document.parameters));
      const hasNested = [...this.parameters.values()].some((spec) => spec.nested);
      this.nesting = hasNested ? new (optional.nested().Nesting)(this.parameters) : undefined;
      this.templates = templatesOf(this.parameters, this.nesting);
      this.secretFiles = document.secret_files;
      this.records = document.integrations;
      this.companies = document.companies;
      this.onlyListedCompanies = document.only_listed_companies;
      this.othersFromParent = document.from_parent ?? true;
      this.unopened = new Map(entriesOf(document.parts));
      this.indexCompanies();
      this.index(document, null);
    } catch {
      throw misshapen();
    }
  }

  /** A twin that shares all its contents, and is taken up now. */
  under(release: Release): Bundle {
    return Object.assign(Object.create(Bundle.prototype) as Bundle, this, { release, loadedAt: new Date() });
  }

  /** Of a company, or with null, those outside any company. */
  scopesOf(company: string | null): Scopes | undefined {
    const text = this.unopened.get(company);
    if (text !== undefined) this.openPart(company, text);
    return this.scopes.get(company);
  }

  /** Where the nested secret of that name belongs. */
  spotOf(name: string): Spot | undefined {
    return this.nesting?.find(name);
  }

  isSecret(name: string): boolean {
    return this.parameters.get(name)?.secret === true || this.spotOf(name) !== undefined;
  }

  isLocked(name: string): boolean {
    return this.parameters.get(name)?.locked === true;
  }

  takesFromParent(name: string): boolean {
    const spec = this.parameters.get(name);
    return spec ? (spec.from_parent ?? true) && !spec.locked && !spec.secret : this.othersFromParent;
  }

  typesOf(name: string): readonly string[] {
    return this.spotOf(name)?.part.types ?? this.parameters.get(name)?.types ?? [];
  }

  companyId(name: string): string {
    return get(this.companies, name)?.id ?? name;
  }

  private indexCompanies(): void {
    for (const name of Object.keys(this.companies)) {
      this.companyNames.set(identity(name), name).set(identity(this.companyId(name)), name);
    }
  }

  private openPart(company: string | null, text: string): void {
    try {
      this.index(parseJson(text) as unknown as StoredPart, company);
    } catch {
      throw misshapen();
    }
    this.unopened.delete(company);
  }

  private index(part: StoredPart, company: string | null): void {
    this.contents.add(part);
    for (const stored of part.profiles) {
      const user = stored.user === undefined ? null : identity(stored.user);
      const expires = stored.expires === undefined ? Infinity : toSeconds(stored.expires);
      const entry = { ...this.contents.behaviour(stored), stored, active: stored.active ?? true, expires };
      this.scope(stored.company ?? company, user).add(entry);
    }
  }

  private scope(company: string | null, user: string | null): Scope {
    const scopes = this.scopes.get(company) ?? new Map<string | null, Scope>();
    const reason = user ? "user-default" : company ? "company-default" : "agent-default";
    const scope = scopes.get(user) ?? new Scope(reason);
    this.scopes.set(company, scopes.set(user, scope));
    return scope;
  }
}

function templatesOf(parameters: ReadonlyMap<string, Parameter>, nesting: Nesting | undefined): Templates {
  const specs = [...parameters];
  const locked = specs.filter(([name, spec]) => spec.locked || nesting?.lockHolders.has(name));
  return {
    syntaxes: new Map(specs.flatMap(([name, { template }]) => (template ? [[name, template]] : []))),
    lockedNames: new Set(locked.map(([name]) => name)),
  };
}

function misshapen(): BundleError {
  return new BundleError("the bundle does not have the shape of its format; build it again");
}

export function ownerOf(company: string | null): string {
  return company === null ? "every company" : `the company ${quoted(company)} alone`;
}
