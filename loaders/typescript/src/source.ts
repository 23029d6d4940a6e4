/** Where newer bundles come from: a file that is replaced, or a channel. */

import type { Bundle } from "./bundle.js";
import type { BundleError } from "./errors.js";

/** Where faults go that fail no run. `console` and most loggers fit. */
export interface Logger {
  error(message: string): void;
}

/** Refuse the bundle of any other. */
export interface Wanted {
  agent?: string | undefined;
  env?: string | undefined;
  /** The folder name that `--company` was given. */
  company?: string | undefined;
}

export interface ChannelOptions {
  /** Public keys, as PEM. A release that none of them signed is refused. */
  trust?: string | Uint8Array | readonly (string | Uint8Array)[] | undefined;
  /** A folder that keeps the last good release, to start on while the store is down. */
  cache?: string | undefined;
  /** Sent with each HTTP request. */
  headers?: Readonly<Record<string, string>> | undefined;
}

/** Only its `Profiles` holds it, and calls `close` when that is collected. */
export interface Source {
  /** The one to serve now. */
  readonly bundle: Bundle;
  /** Of the last look. */
  readonly error: BundleError | null;
  /** When the last look ended, well or not. */
  readonly checkedAt: Date;
  /** Called by each run, before it reads `bundle`. */
  tick?(): void;
  /** Looks now, and tells whether anything changed. It never rejects. */
  refresh(): Promise<boolean>;
  close(): void;
}
