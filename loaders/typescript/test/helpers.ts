import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { digestOf } from "#src/format";
import { load, type LoadOptions, type Profiles } from "#src/index";
import { canonical, floatText, parseJson } from "#src/json";
import { entriesOf, isMap, WholeFloat } from "#src/values";

export const PROJECT = join(__dirname, "../../../..");

const scratch = mkdtempSync(join(tmpdir(), "profile-loader-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export function newFolder(): string {
  return mkdtempSync(join(scratch, "test-"));
}

export function readJson(path: string): unknown {
  return parseJson(readFileSync(join(PROJECT, path), "utf8"));
}

/** Like JSON.stringify, but it keeps 2.0, long integers and the order of keys. */
export function jsonText(value: unknown): string {
  if (value instanceof WholeFloat) return floatText(value.value);
  if (Array.isArray(value)) return `[${value.map(jsonText).join()}]`;
  if (!isMap(value)) return typeof value === "bigint" ? String(value) : JSON.stringify(value);
  return `{${entriesOf(value)
    .map(([key, item]) => `${JSON.stringify(key)}:${jsonText(item)}`)
    .join()}}`;
}

/** A whole bundle, with a digest. Its one profile is the agent's default, unless `rest` has `profiles`. */
export function bundleOf(profile: object = {}, rest: object = {}): object {
  const header = { format: 2, agent: "support", env: "prod", parameters: {}, only_listed_companies: false };
  const profiles = [{ slug: "main", version: "1", default: true, params: {}, ...profile }];
  const document = { ...header, companies: {}, integrations: {}, secret_files: {}, profiles, ...rest };
  return { ...document, digest: digestOf(canonical(document)) };
}

export function saved(bundle: object, path = join(newFolder(), "bundle.json")): string {
  writeFileSync(path, jsonText(bundle));
  return path;
}

export function loaded(bundle: object, options?: LoadOptions): Promise<Profiles> {
  return load(saved(bundle), options);
}
