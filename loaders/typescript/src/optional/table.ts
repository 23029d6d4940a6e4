/** External integrations read from a database table, through any driver. */

import { IntegrationError, quoted } from "../errors.js";
import { identity } from "../names.js";
import { get } from "../values.js";

type Rows = readonly object[] | { rows: readonly object[] };

/** Runs one statement with its values bound, and gives its rows as objects. */
export type Query = (sql: string, values: string[]) => Rows | Promise<Rows>;

export interface IntegrationTableOptions {
  /** How the driver marks the first bound value. */
  placeholder: "?" | "$1" | ":1" | "@p1";
  /** The only columns that a profile can read. */
  fields?: readonly string[];
  /** It may have a schema in front. */
  table?: string;
  companyColumn?: string;
  /** Holds the integration's name, in any case. */
  integrationColumn?: string;
  /** "name" if the company column holds folder names. */
  companyKey?: "id" | "name";
  /** Put names in double quotes, for PostgreSQL tables that were created so. */
  quoted?: boolean;
}

const DEFAULTS = {
  fields: ["APIKey", "AccessToken", "ClientID", "ClientSecret"],
  table: "CompanyIntegration",
  companyColumn: "CompanyID",
  integrationColumn: "Integration",
  companyKey: "id",
  quoted: false,
} as const;

/** An `integrations` for a table with one row for each company and integration. */
export class IntegrationTable {
  readonly #query: Query;
  readonly #options: Required<IntegrationTableOptions>;
  readonly #statements: Map<string, string>;

  constructor(query: Query, options: IntegrationTableOptions) {
    this.#query = query;
    this.#options = { ...DEFAULTS, ...options };
    check(query, this.#options);
    this.#statements = new Map(
      this.#options.fields.map((field) => [field, statementFor(field, this.#options)]),
    );
  }

  async lookUp(company: string, integration: string, field: string, companyId: string): Promise<unknown> {
    const { table, companyKey } = this.#options;
    const statement = this.#statements.get(field);
    if (!statement)
      throw new IntegrationError(`${quoted(field)} is not among the \`fields\` of the table ${table}`);
    const key = companyKey === "id" ? companyId : company;
    const values = valuesFor(key, await this.#query(statement, [...spellings(key), integration]));
    if (values.length > 1) {
      throw new IntegrationError(
        `${table} has ${values.length} rows for ${quoted(key)} and ${quoted(integration)}`,
      );
    }
    return values[0] instanceof Date ? values[0].toISOString() : values[0];
  }
}

function check(query: Query, { placeholder, fields, companyKey }: Required<IntegrationTableOptions>): void {
  if (typeof query !== "function")
    throw new TypeError("query must be a function, not a connection or a pool");
  if (!Array.isArray(fields)) throw new TypeError("fields must be a list of column names");
  if (!["?", "$1", ":1", "@p1"].includes(placeholder))
    throw new TypeError("placeholder must be ?, $1, :1 or @p1");
  if (!["id", "name"].includes(companyKey)) throw new TypeError('companyKey must be "id" or "name"');
}

function statementFor(field: string, options: Required<IntegrationTableOptions>): string {
  const name = (text: string) => sqlName(text, options.quoted);
  const marker = (number: number) => options.placeholder.replace("1", String(number));
  const [owner, kind] = [name(options.companyColumn), name(options.integrationColumn)];
  // The alias matters: SQLite reads a bare "Name" that is no column as a string.
  const table = `${options.table.split(".").map(name).join(".")} t`;
  const condition = `t.${owner} IN (${[1, 2, 3].map(marker).join(", ")}) AND LOWER(t.${kind}) = LOWER(${marker(4)})`;
  return `SELECT t.${owner} AS c, t.${name(field)} AS v FROM ${table} WHERE ${condition}`;
}

function sqlName(name: string, inQuotes: boolean): string {
  if (/^[A-Za-z_]\w*$/.test(name)) return inQuotes ? `"${name}"` : name;
  throw new TypeError(`${quoted(name)} cannot name a table or column here: use only letters, digits and _`);
}

/** A text column may hold a UUID in either case. LOWER() on the column would lose its index. */
function spellings(company: string): string[] {
  const isUuid = identity(company.toUpperCase()) !== company.toUpperCase();
  return isUuid ? [company, company.toLowerCase(), company.toUpperCase()] : [company, company, company];
}

/** A database may compare more loosely than ids do: it may ignore case, or read "07" as 7. */
function valuesFor(company: string, answer: Rows): unknown[] {
  const rows = ("rows" in answer ? answer.rows : answer).map(columnsOf);
  return rows
    .filter(({ owner }) => identity(owner.trimEnd()) === identity(company))
    .map(({ value }) => value);
}

/** Oracle gives the names in capitals. */
function columnsOf(row: object): { owner: string; value: unknown } {
  const column = (name: string) =>
    get(row as Record<string, string>, name) ?? get(row as Record<string, string>, name.toUpperCase());
  const owner = column("c");
  if (owner === undefined)
    throw new IntegrationError("the query must give its rows as objects, by column name");
  return { owner: String(owner), value: column("v") };
}
