/** What the application gave to `load`, for the values that a bundle does not hold. */

import type { Bundle } from "./bundle.js";
import * as optional from "./optional/index.js";
import type { Vault } from "./optional/vault.js";
import type { IntegrationLookup, LoadOptions } from "./options.js";

export class Supplies {
  readonly lookUp: IntegrationLookup | undefined;
  readonly functions: LoadOptions["functions"];
  readonly secrets: LoadOptions["secrets"];
  #vault: Vault | undefined;

  constructor({ integrations, functions, secrets }: LoadOptions) {
    const isTable = integrations && typeof integrations !== "function";
    this.lookUp = isTable ? (...asked) => integrations.lookUp(...asked) : (integrations ?? undefined);
    this.functions = functions ?? undefined;
    this.secrets = secrets ?? undefined;
  }

  get vault(): Vault {
    return (this.#vault ??= new (optional.vault().Vault)());
  }

  forgetSecretsNotIn(bundle: Bundle): void {
    this.#vault?.keepOnly(Object.values(bundle.secretFiles));
  }
}
