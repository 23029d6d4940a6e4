export {
  BundleError,
  ComputedError,
  DataError,
  IntegrationError,
  ProfileError,
  ProfileNotFound,
  ProfileUnavailable,
  SecretError,
  TemplateError,
} from "./errors.js";
export type { Json, JsonMap } from "./values.js";
export type { Reason } from "./bundle.js";
export { JsonLinesLog, type LogEvent, type OutcomeRecord } from "./optional/log.js";
export { IntegrationTable, type IntegrationTableOptions, type Query } from "./optional/table.js";
export type {
  AnyData,
  CallerOptions,
  FunctionScope,
  Id,
  IntegrationLookup,
  LoadOptions,
  ProfileFunction,
  ResolveOptions,
} from "./options.js";
export { load, Profiles, type Status } from "./profiles.js";
export { type Profile, Run, type RunRecord } from "./run.js";
export type { Logger } from "./source.js";
