/** Instants, as seconds since 1970. A bundle's times have microseconds, which a Date would lose. */

const DATE = String.raw`(\d{4})(?<dash>-?)(\d\d)\k<dash>(\d\d)`;
const TIME = String.raw`(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?`;
const ZONE = String.raw`Z|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?`;
const ISO_8601 = new RegExp(`^${DATE}(?:[Tt ]${TIME}(?:${ZONE})?)?$`);
const FIRST_SECOND = -62135596800;
const LAST_SECOND = 253402300799;

/** A time without a zone is UTC, and a date is the start of that day. Throws RangeError. */
export function toSeconds(moment: Date | string): number {
  const seconds = typeof moment === "string" ? parse(moment) : moment.getTime() / 1000;
  if (seconds >= FIRST_SECOND && seconds <= LAST_SECOND + 1) return seconds;
  throw new RangeError("not a time");
}

function parse(text: string): number {
  const [, year, , month, day, hour = "00", minute = "00", second = "00", fraction = "", sign, ...zone] =
    ISO_8601.exec(text) ?? [];
  const local = new Date(`${year}-${month}-${day}T${hour}:${minute}:${second}Z`);
  if (local.getUTCDate() !== Number(day)) return NaN;
  const offset = (sign === "-" ? -60 : 60) * (Number(zone[0] ?? 0) * 60 + Number(zone[1] ?? 0));
  return local.getTime() / 1000 - offset + Number(fraction.padEnd(6, "0").slice(0, 6)) / 1e6;
}

/** Whole seconds, and the microseconds after them. */
export function split(seconds: number): [number, number] {
  const capped = Math.min(seconds, LAST_SECOND);
  const whole = Math.floor(capped);
  return [whole, Math.min(Math.round((capped - whole) * 1e6), 999_999)];
}

export function toDate(seconds: number): Date {
  const [whole, microseconds] = split(seconds);
  return new Date(whole * 1000 + Math.floor(microseconds / 1000));
}
