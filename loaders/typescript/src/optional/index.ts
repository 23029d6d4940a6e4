/** The parts that not every application needs. Each is loaded on first use, and adds nothing to start-up. */

/* eslint-disable @typescript-eslint/no-require-imports -- Unlike import(), it does not make its caller async. */

function once<T>(load: () => unknown): () => T {
  let loaded: T | undefined;
  return () => (loaded ??= load() as T);
}

export const zlib = once<typeof import("node:zlib")>(() => require("node:zlib"));
export const admission = once<typeof import("./admission.js")>(() => require("./admission.js"));
export const audiences = once<typeof import("./audiences.js")>(() => require("./audiences.js"));
export const cel = once<typeof import("./cel/evaluator.js")>(() => require("./cel/evaluator.js"));
export const compact = once<typeof import("./compact.js")>(() => require("./compact.js"));
export const layers = once<typeof import("./layers.js")>(() => require("./layers.js"));
export const nested = once<typeof import("./nested.js")>(() => require("./nested.js"));
export const secrets = once<typeof import("./secrets.js")>(() => require("./secrets.js"));
export const sources = once<typeof import("./sources.js")>(() => require("./sources.js"));
export const vault = once<typeof import("./vault.js")>(() => require("./vault.js"));
export const channel = once<typeof import("./channel/follower.js")>(() => require("./channel/follower.js"));
export const templates = once<typeof import("./templates/filling.js")>(() =>
  require("./templates/filling.js"),
);
export const jinja = once<typeof import("./templates/jinja/index.js")>(() =>
  require("./templates/jinja/index.js"),
);
