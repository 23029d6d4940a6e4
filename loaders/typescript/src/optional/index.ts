/** The parts that not every application needs. Each is loaded on first use, and adds nothing to start-up. */

/* eslint-disable @typescript-eslint/no-require-imports -- Unlike import(), it does not make its caller async. */

function once<T>(load: () => unknown): () => T {
  let loaded: T | undefined;
  return () => (loaded ??= load() as T);
}

export const zlib = once<typeof import("node:zlib")>(() => require("node:zlib"));
