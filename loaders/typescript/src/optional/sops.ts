/** Running sops. Its standard error is thrown away unread, because it can hold plaintext. */

import { type ChildProcess, spawn } from "node:child_process";
import { devNull } from "node:os";

import { quoted, SecretError } from "../errors.js";
import { identity } from "../names.js";
import type { SecretFile } from "../stored.js";
import { isMap } from "../values.js";

export type Entries = Readonly<Record<string, string>>;

interface Exit {
  status: number | string;
  output: string;
}

export const limits = { seconds: 10, atOnce: 16 };
const ARGUMENTS = ["--config", devNull, "decrypt", "--input-type", "yaml", "--output-type", "json"];
const NO_KEY = 128;
// A value or the MAC does not decrypt, or the MAC is wrong or missing. 1 is any error, and 2 also a crash.
const DAMAGED: Exit["status"][] = [24, 25, 51, 52];
const AFRESH = "start it afresh with `profile-compiler secrets set --replace`, which drops its other secrets";

/** The entries of a secrets file, once it has proved to be its owner's. */
export async function decrypt({ text, path, company }: SecretFile): Promise<Entries> {
  const exit = await inTurn(() => runSops(text));
  const entries = exit.status === 0 ? entriesIn(exit.output) : undefined;
  if (!entries) throw new SecretError(failureOf(exit.status, path));
  const { _company: owner = "", ...rest } = entries;
  if (identity(String(owner)) === identity(company ?? "")) return rest;
  const whose = company ? `the company ${quoted(company)}` : "no company";
  throw new SecretError(`${path} belongs to ${whose}, but its _company entry says otherwise; ${AFRESH}`);
}

/** A SyntaxError would quote the text. */
function entriesIn(output: string): Entries | undefined {
  try {
    const entries: unknown = JSON.parse(output);
    return isMap(entries) ? (entries as Entries) : undefined;
  } catch {
    return undefined;
  }
}

function failureOf(status: Exit["status"], path: string): string {
  if (status === NO_KEY) {
    const advice = "set SOPS_AGE_KEY_FILE or SOPS_AGE_KEY to a key of one of its recipients";
    return `no key here opens ${path}; ${advice}, or give this process access to its key service`;
  }
  return DAMAGED.includes(status)
    ? `${path} is damaged: it was changed without sops (exit ${status}); restore it from git, or ${AFRESH}`
    : `sops failed on ${path} (exit ${status}); check that it is sops 3.11 or newer`;
}

let running = 0;
const waiting: (() => void)[] = [];

async function inTurn<T>(job: () => Promise<T>): Promise<T> {
  if (running < limits.atOnce) running++;
  else await new Promise<void>((start) => waiting.push(start));
  try {
    return await job();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else running--;
  }
}

function runSops(input: string): Promise<Exit> {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, SOPS_DISABLE_VERSION_CHECK: "1" };
    // In a session of its own, it has no terminal to ask for a passphrase on.
    const sops = spawn("sops", ARGUMENTS, {
      env,
      stdio: ["pipe", "pipe", "ignore"],
      detached: true,
      windowsHide: true,
    });
    const timer = setTimeout(() => reject(stopped(sops)), limits.seconds * 1000).unref();
    let output = "";
    sops.on("error", (error) => reject(startFailure(error)));
    sops.on("close", (code, signal) => {
      clearTimeout(timer);
      resolve({ status: code ?? String(signal), output });
    });
    sops.stdout?.setEncoding("utf8").on("data", (piece: string) => (output += piece));
    // If it ends without reading, its exit status tells why.
    sops.stdin?.on("error", () => {}).end(input);
  });
}

function startFailure({ code }: NodeJS.ErrnoException): SecretError {
  const isMissing = code === "ENOENT";
  return new SecretError(
    `the sops program ${isMissing ? "is not on PATH; install sops 3.11 or newer" : `could not start: ${code}`}`,
  );
}

/** With any plugin that it started. */
function stopped(sops: ChildProcess): SecretError {
  try {
    process.kill(-Number(sops.pid), "SIGKILL");
  } catch {
    sops.kill("SIGKILL"); // Windows has no process groups.
  }
  sops.stdout?.destroy();
  const advice = "check that the key needs no passphrase and that its key service can be reached";
  return new SecretError(`sops did not answer within ${limits.seconds} seconds; ${advice}`);
}
