/** Looking at a channel in the background, on a timer that keeps no process alive. */

const SHORTEST_SECONDS = 0.05;
// A longer timer would fire at once.
const LONGEST_SECONDS = 1e6;
const LONGEST_BACK_OFF_SECONDS = 60;

/** Jitter spreads a fleet's requests. It only shortens, so the interval stays a promise. */
export function pauseAfter(failures: number, interval: number): number {
  const usual = Math.min(Math.max(interval, SHORTEST_SECONDS), LONGEST_SECONDS);
  const backedOff = Math.min(usual * 2 ** Math.min(failures, 3), Math.max(usual, LONGEST_BACK_OFF_SECONDS));
  return backedOff * (0.8 + 0.2 * Math.random());
}

/** `look` tells whether the store gave a good answer, and never rejects. Gives a function that ends it. */
export function poll(look: () => Promise<boolean>, interval: number): () => void {
  let timer: NodeJS.Timeout | undefined;
  const wait = (failures: number) => {
    timer = setTimeout(() => void turn(failures), 1000 * pauseAfter(failures, interval)).unref();
  };
  const turn = async (failures: number) => {
    const isGood = await look();
    if (timer) wait(isGood ? 0 : failures + 1);
  };
  wait(0);
  return () => {
    clearTimeout(timer);
    timer = undefined;
  };
}

/** No request keeps the process alive by itself, so this does while the application waits for one. */
export async function awaited<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => undefined, 1000 * LONGEST_SECONDS);
  return work.finally(() => clearInterval(timer));
}
