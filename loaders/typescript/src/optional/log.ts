/** The audit trail: sending events, and a file to keep them in. */

import { appendFileSync, closeSync, mkdirSync, openSync, readSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";

import { DataError, quoted } from "../errors.js";
import type { LoadOptions } from "../options.js";
import type { RunRecord } from "../run.js";
import type { Logger } from "../source.js";
import { isMap, kindOf } from "../values.js";

export interface OutcomeRecord {
  event: "outcome";
  run: string;
  time: string;
  metrics: Record<string, number>;
}

export type LogEvent = RunRecord | OutcomeRecord;
export type Sink = (event: LogEvent) => Promise<void>;

/** A broken audit sink must not take the agent down. */
export function sinkOf(onEvent: NonNullable<LoadOptions["onEvent"]>, logger: Logger): Sink {
  return async (event) => {
    try {
      await (typeof onEvent === "function" ? onEvent(event) : onEvent.write(event));
    } catch (error) {
      logger.error(
        `onEvent failed, and the ${event.event} event of run ${event.run} is lost: ${String(error)}`,
      );
    }
  };
}

export function outcome(run: string, given: object): OutcomeRecord {
  if (typeof run !== "string") throw new DataError(`report takes run.id, not ${kindOf(run)}`);
  if (!isMap(given)) throw new DataError(`report takes a plain object of metrics, not ${kindOf(given)}`);
  const metrics = Object.fromEntries(
    Object.entries(given).map(([name, value]) => [name, metric(name, value)]),
  );
  return { event: "outcome", run, time: new Date().toISOString(), metrics };
}

function metric(name: string, value: unknown): number {
  if (typeof value === "boolean" || Number.isFinite(value)) return Number(value);
  throw new DataError(`the metric ${quoted(name)} must be a finite number, or true or false`);
}

/** An `onEvent` that appends each event to a file as one line. Processes can share the file. */
export class JsonLinesLog {
  readonly path: string;

  constructor(path: string) {
    this.path = resolve(path);
  }

  /** It opens the file each time, which follows log rotation. The system does not interleave one append. */
  write(event: LogEvent): void {
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.path, `${this.#endsInATornLine() ? "\n" : ""}${JSON.stringify(event)}\n`);
  }

  /** A full disk leaves one. A pipe has no size, and a file may be closed to readers. */
  #endsInATornLine(): boolean {
    try {
      const size = statSync(this.path, { throwIfNoEntry: false })?.size;
      return size ? byteAt(this.path, size - 1) !== "\n" : false;
    } catch {
      return false;
    }
  }
}

function byteAt(path: string, position: number): string {
  const [file, byte] = [openSync(path, "r"), Buffer.from("\n")];
  try {
    readSync(file, byte, { position });
    return byte.toString("latin1");
  } finally {
    closeSync(file);
  }
}
