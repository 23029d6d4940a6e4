/** The bundle as its file has it. docs/bundle-format.md describes each key. */

import type { Value, ValueMap, WholeFloat } from "./values.js";

export type Path = readonly string[];
export type ByName<T> = Readonly<Record<string, T>>;
export type StoredNumber = number | WholeFloat;

export interface Ordered {
  order?: [(string | number)[], string[]][];
}

export interface Holder extends Ordered {
  params?: ValueMap;
  long?: ByName<string>;
}

export interface LongValue extends Holder {
  value?: Value;
}

export interface StoredStep extends Ordered {
  op: string;
  path: Path;
  value?: Value;
  long?: string;
  at?: number;
  count?: number;
  key?: string;
  drop?: Path[][];
}

export interface StoredSection extends Holder {
  steps?: StoredStep[];
}

export type StoredTarget =
  | { fact: string; in?: Value[]; long?: string }
  | { all: StoredTarget[] }
  | { any: StoredTarget[] }
  | { not: StoredTarget };

export interface StoredLayer extends StoredSection {
  for?: StoredTarget;
  share?: StoredNumber;
  unit?: string;
  overlay?: string;
  experiment?: string;
  variants?: ByName<StoredSection & { share: StoredNumber }>;
  starts?: string;
  expires?: string;
  when?: string;
}

export interface StoredBase extends StoredSection {
  base?: string;
  layers?: string[];
}

export interface IntegrationSource {
  integration: string;
  field: string;
  optional?: boolean;
  external?: boolean;
}

export interface ExpressionSource {
  name: string;
  expression: string;
  reads: string[];
}

export interface FunctionSource extends Ordered {
  name: string;
  function: string;
  args: ValueMap;
}

export interface StoredSources {
  secrets?: ByName<string>;
  integrations?: ByName<IntegrationSource>;
  computed?: (ExpressionSource | FunctionSource)[];
}

export interface StoredProfile extends StoredBase, StoredSources {
  slug: string;
  version: string;
  id?: string;
  name?: string;
  description?: string;
  tags?: string[];
  priority?: number;
  company?: string;
  user?: string;
  default?: boolean;
  active?: boolean;
  expires?: string;
}

export interface Shape {
  types?: string[];
  items?: Shape;
  properties?: ByName<Shape>;
  others?: Shape;
}

export interface StoredNestedPart {
  types?: string[];
  secret?: boolean;
  locked?: boolean;
  explicit?: boolean;
  properties?: ByName<number | null>;
  others?: number;
}

export interface Parameter extends Shape {
  secret?: boolean;
  locked?: boolean;
  template?: string;
  from_parent?: boolean;
  nested?: StoredNestedPart[];
}

export interface SecretFile {
  path: string;
  text: string;
  company?: string;
}

export interface IntegrationRecord extends Ordered {
  fields?: ValueMap;
  secrets?: ByName<string>;
}

/** The top level, or one company's share of it. */
export interface StoredPart {
  profiles: StoredProfile[];
  bases?: ByName<StoredBase>;
  layers?: ByName<StoredLayer>;
  values?: ByName<LongValue>;
}

export interface Document extends StoredPart {
  format: number;
  digest: string;
  agent: string;
  env: string | null;
  cel?: boolean;
  parameters: ByName<Parameter>;
  from_parent?: boolean;
  companies: ByName<{ id?: string; active?: boolean; labels?: ByName<string> }>;
  only_listed_companies: boolean;
  only_company?: string;
  integrations: ByName<ByName<IntegrationRecord>>;
  secret_files: ByName<SecretFile>;
  parts?: ByName<string>;
}
