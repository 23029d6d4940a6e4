/** The meter. A unit is about one character, as in the Python loader, and work is paid for before it runs. */

import { TooMuchWork } from "./failure.js";

/** For one call of `render`, with all the templates that it reads. */
const MAX_WORK = 20_000_000;
export const STEP = 200;
export const ITEM = 20;

let left = 0;

export function metered<T>(work: () => T): T {
  const outer = left; // A getter among the variables may itself call `render`.
  left = MAX_WORK;
  try {
    return work();
  } finally {
    left = outer;
  }
}

export function pay(cost: number): void {
  left -= Math.max(cost, 0);
  if (left < 0) throw new TooMuchWork();
}

export function paid(text: string): string {
  pay(text.length);
  return text;
}

export function repeated(text: string, times: number): string {
  pay(text.length * times);
  return times > 0 && text ? text.repeat(times) : "";
}

export function joined(parts: readonly string[], separator: string): string {
  pay(separator.length * (parts.length - 1));
  return parts.join(separator);
}
