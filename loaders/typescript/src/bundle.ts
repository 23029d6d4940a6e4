/** A bundle in memory, indexed so that no lookup grows with the number of tenants. */

import { quoted } from "./errors.js";
import type { Document } from "./stored.js";
import { entriesOf } from "./values.js";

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

export class Bundle {
  readonly agent: string;
  readonly env: string | null;
  readonly onlyCompany: string | null;
  readonly digest: string;
  readonly templates: Templates;
  readonly loadedAt = new Date();
  /** When it came from a channel. */
  readonly release: Release | null = null;

  constructor(document: Document) {
    const parameters = entriesOf(document.parameters);
    this.agent = document.agent;
    this.env = document.env;
    this.onlyCompany = document.only_company ?? null;
    this.digest = document.digest;
    this.templates = {
      syntaxes: new Map(parameters.flatMap(([name, { template }]) => (template ? [[name, template]] : []))),
      lockedNames: new Set(parameters.filter(([, spec]) => spec.locked).map(([name]) => name)),
    };
  }

  /** A twin that shares all its contents, and is taken up now. */
  under(release: Release): Bundle {
    return Object.assign(Object.create(Bundle.prototype) as Bundle, this, { release, loadedAt: new Date() });
  }
}

export function ownerOf(company: string | null): string {
  return company === null ? "every company" : `the company ${quoted(company)} alone`;
}
