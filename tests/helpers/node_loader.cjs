// The other half of node_loader.py: one question on each line in, one answer on each line out.

const { createInterface } = require("node:readline");

const [, , folder] = process.argv;
const loader = require(folder);
const { clone, exactAt, floatText, keysOf, parseJson, WholeFloat } = require(`${folder}/lib/core.js`);
const { render } = require(`${folder}/lib/optional/templates/filling.js`);

const logged = [];
const application = {
  logger: { error: (message) => logged.push(message) },
  functions: { double: (_scope, { of }) => 2 * of },
  integrations: (_company, integration, field, id) => `${id} ${integration} ${field}`,
};

const held = [
  {
    load: (source, options) => loader.load(source, { ...application, ...options }),
    logged: () => logged,
    traffic,
    renderAlone(syntax, dataText) {
      const templates = { syntaxes: new Map([["t", syntax]]), lockedNames: new Set() };
      return render(templates, "t", clone(parseJson(dataText)), {});
    },
    computeAlone(source, parameters, dataText, caller) {
      const { evaluatorOf } = require(`${folder}/lib/optional/cel/evaluator.js`);
      const evaluator = evaluatorOf({ parameters: new Map(Object.entries(parameters)), env: "prod" });
      if (source.name === "when") return [evaluator.holds("o", source.expression, caller)];
      return [evaluator.value(source, clone(parseJson(dataText)), caller)];
    },
    shortenTimeouts(factor) {
      const timeout = AbortSignal.timeout.bind(AbortSignal);
      AbortSignal.timeout = (milliseconds) => timeout(milliseconds / factor);
    },
  },
];

// Runs that go on until `stop`, which gives each [serial, commit, values] that one got, or what it threw.
function traffic(profiles) {
  const seen = new Set();
  let newest = 0;
  const note = ({ record, data }) => {
    if (record.serial < newest) throw new Error("a run went back");
    newest = record.serial;
    seen.add(JSON.stringify([newest, record.commit, data.n, data.twin]));
  };
  const fail = (error) => seen.add(JSON.stringify([String(error)]));
  const timer = setInterval(() => profiles.resolve().then(note).catch(fail), 5).unref();
  return () => clearInterval(timer) ?? [...seen].map((each) => JSON.parse(each));
}

// With keys in the loader's order, and 2.0 apart from 2.
function encode(value) {
  if (value instanceof WholeFloat) return floatText(value.value);
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return Number.isSafeInteger(value) ? String(value) : floatText(value);
  if (value instanceof Error) return encode({ $error: value.name, message: value.message });
  if (value instanceof loader.Profiles || value instanceof loader.Run || typeof value === "function") {
    return encode({ $held: held.push(value) - 1 });
  }
  if (Array.isArray(value)) return `[${value.map((_, index) => encode(exactAt(value, index)))}]`;
  if (typeof value !== "object" || value === null || value instanceof Date) return JSON.stringify(value ?? null);
  return `{${keysOf(value).map((key) => `${JSON.stringify(key)}:${encode(exactAt(value, key))}`)}}`;
}

function decode(_key, value) {
  return value?.$held === undefined ? (value?.$integer ? BigInt(value.$integer) : value) : held[value.$held];
}

async function answer([target, name, given]) {
  const member = name === null ? target : target[name];
  return typeof member === "function" ? member.apply(target, given) : member;
}

async function serve() {
  for await (const line of createInterface({ input: process.stdin })) {
    console.log(encode(await answer(JSON.parse(line, decode)).catch((error) => error)));
  }
}

serve();
