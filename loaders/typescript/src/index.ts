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
