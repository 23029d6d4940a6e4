// Writes the JavaScript that is shipped. The modules that every start needs become one file, core.js, because
// finding and reading twenty files was most of the start. The optional ones stay apart, and load on first use.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";

import { build } from "esbuild";

const SOURCES = resolve("src");
const MODULES = readdirSync(SOURCES, { recursive: true }).filter((name) => name.endsWith(".ts"));
const OPTIONS = { bundle: true, packages: "external", platform: "node", target: "node20", keepNames: true };

const isCore = (name) => name !== "index.ts" && /^(\w+|optional.(index|log|table))\.ts$/.test(name);
const link = (from, to) => `./${relative(from, to).replaceAll(sep, "/")}`;

/** `linkFor` gives the path to require a module by, or nothing to take the module in. */
async function write(options, linkFor) {
  const onResolve = ({ path, resolveDir }) => {
    const name = relative(SOURCES, join(resolveDir, path));
    const found = linkFor(name, isCore(name.replace(/js$/, "ts")), relative(SOURCES, resolveDir));
    return found && { path: found, external: true };
  };
  const plugins = [{ name: "links", setup: (it) => it.onResolve({ filter: /^\.\.?\// }, onResolve) }];
  const { outputFiles } = await build({ ...OPTIONS, ...options, plugins, write: false });
  outputFiles.forEach(writeIfChanged);
}

/** Tests that run meanwhile must not read half of a file. */
function writeIfChanged({ path, text }) {
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}

const contents = MODULES.filter(isCore).map(
  (name) => `export * from "${link("", name.replace(/ts$/, "js"))}";`,
);
await write(
  { stdin: { contents: contents.join("\n"), resolveDir: SOURCES }, outfile: "lib/core.js" },
  (name, inCore) => (inCore ? undefined : link("", name)),
);
const entryPoints = MODULES.filter((name) => !isCore(name)).map((name) => join(SOURCES, name));
await write({ entryPoints, outdir: "lib" }, (name, inCore, from) => link(from, inCore ? "core.js" : name));
