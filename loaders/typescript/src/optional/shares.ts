/** Drawing a unit into an overlay's share, or a variant. docs/bundle-format.md has the methods. */

import { createHash } from "node:crypto";

export const CONTROL = "control";

/** A number strictly between 0 and 1. 52 bits, so that adding the half is exact. */
export function draw(experiment: string, arm: string, unit: string): number {
  const digest = createHash("sha256")
    .update(bytesOf(`${experiment}\0${arm}\0${unit}`))
    .digest("hex");
  return (parseInt(digest.slice(0, 13), 16) + 0.5) / 2 ** 52;
}

/** UTF-8, in which half of a surrogate pair has three bytes like its neighbours, and is not replaced. */
function bytesOf(text: string): Uint8Array | string {
  const pieces = text.split(/(\p{Surrogate})/u);
  if (pieces.length === 1) return text;
  return Buffer.concat(
    pieces.map((piece, index) => (index % 2 ? surrogateBytes(piece) : Buffer.from(piece))),
  );
}

function surrogateBytes(half: string): Uint8Array {
  const code = half.charCodeAt(0);
  return Uint8Array.of(0xed, 0x80 | ((code >> 6) & 0x3f), 0x80 | (code & 0x3f));
}

/** A unit's number does not depend on the share, so to raise that drops nobody. */
export function isIn(overlay: string, share: number, unit: string | null): boolean {
  return share >= 100 || (unit !== null && draw(overlay, "", unit) < share / 100);
}

/** By weighted rendezvous hashing. */
export function assign(experiment: string, shares: ReadonlyMap<string, number>, unit: string): string {
  const rest = 100 - [...shares.values()].reduce((sum, share) => sum + share, 0);
  let best = { arm: CONTROL, score: Infinity };
  for (const [arm, share] of [...shares, [CONTROL, rest] as const]) {
    const score = share > 0 ? -Math.log(draw(experiment, arm, unit)) / share : Infinity;
    if (score < best.score) best = { arm, score };
  }
  return best.arm;
}
