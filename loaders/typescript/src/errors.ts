/** What the loader throws. The names are those of the Python loader. */

/** The base of every error that the loader throws. */
export class ProfileError extends Error {
  override name = "ProfileError";
}

/** The bundle is missing, damaged, too new, or not the one asked for. */
export class BundleError extends ProfileError {
  override name = "BundleError";
}

/** No profile that this caller can see has that id, slug or name. */
export class ProfileNotFound extends ProfileError {
  override name = "ProfileNotFound";
}

/** The profile is switched off or expired, or the caller's company is not served. */
export class ProfileUnavailable extends ProfileError {
  override name = "ProfileUnavailable";
}

/** The caller's arguments cannot be used. */
export class DataError extends ProfileError {
  override name = "DataError";
}

/** A secret is unknown or cannot be decrypted. The message never holds a value. */
export class SecretError extends ProfileError {
  override name = "SecretError";
}

/** The caller's company has no usable value for an integration field. */
export class IntegrationError extends ProfileError {
  override name = "IntegrationError";
}

/** An expression or an application function failed. */
export class ComputedError extends ProfileError {
  override name = "ComputedError";
}

/** A template lacks a variable, runs away, or cannot be filled in for another reason. */
export class TemplateError extends ProfileError {
  override name = "TemplateError";
}

/** A name, as a message shows it. */
export function quoted(name: string): string {
  return `'${JSON.stringify(name).slice(1, -1)}'`;
}
