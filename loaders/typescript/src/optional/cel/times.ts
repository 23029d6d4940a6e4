/**
 * Timestamps and durations. The library's own go through the process's time zone, take a number for
 * milliseconds, and read an empty text as no time.
 */

import { celFunc, celMethod, CelScalar, objectType } from "@bufbuild/cel";
import { create } from "@bufbuild/protobuf";
import { type Duration, DurationSchema, type Timestamp, TimestampSchema } from "@bufbuild/protobuf/wkt";

import { found } from "../../contents.js";
import { split, toSeconds } from "../../time.js";

const { INT, STRING } = CelScalar;
const TIMESTAMP = objectType(TimestampSchema);
const DAY_MS = 86_400_000;
const RFC_3339 = /^(\d{1,4})(-\d\d?-\d\d?T\d\d?:\d\d?:\d\d?)(?:\.(\d*))?(Z|[+-]\d\d(?::?\d\d)?)$/;
const OFFSET = /^([+-]?)(\d+):(\d+)(?::(\d+))?$/;

export function timestampAt(instant: number): Timestamp {
  const [seconds, microseconds] = split(instant);
  return create(TimestampSchema, { seconds: BigInt(seconds), nanos: microseconds * 1000 });
}

function parseTimestamp(text: string): Timestamp {
  const [, year = "", rest = "", fraction = "", zone] = RFC_3339.exec(text.trim().toUpperCase()) ?? [];
  const clock = year.padStart(4, "0") + rest.replace(/(?<!\d)\d(?!\d)/g, "0$&");
  const isLeapSecond = clock.endsWith(":60");
  if (isLeapSecond) return timestampAt(toSeconds(`${clock.slice(0, -2)}59${zone}`) + 1);
  const seconds = BigInt(toSeconds(`${clock}${zone}`));
  return create(TimestampSchema, { seconds, nanos: Number(fraction.padEnd(9, "0").slice(0, 9)) });
}

const SPAN = /^[+-]?(?:0|(?:(?:\d+(?:\.\d*)?|\.\d+)(?:[num]?s|m|h))+)$/;
const NANOSECONDS: Record<string, number> = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, m: 60e9, h: 3600e9 };
const SECOND = 10n ** 9n;
const LONGEST_SECONDS = 315_576_000_000n;

function parseDuration(text: string): Duration {
  if (!SPAN.test(text)) throw new Error('cannot convert the string to a duration; write one like "1h30m"');
  const size = Array.from(text.matchAll(/([\d.]+)([a-z]+)?/g), nanosecondsOf).reduce(
    (sum, each) => sum + each,
  );
  if (size / SECOND > LONGEST_SECONDS) throw new Error("the duration is too long");
  const signed = text.startsWith("-") ? -size : size;
  return create(DurationSchema, { seconds: signed / SECOND, nanos: Number(signed % SECOND) });
}

function nanosecondsOf([, number = "", unit = "s"]: RegExpMatchArray): bigint {
  const [whole, fraction = ""] = number.split(".");
  return (BigInt(whole + fraction) * BigInt(found(NANOSECONDS[unit]))) / 10n ** BigInt(fraction.length);
}

// Names that Intl has and the tz database has not, such as IST, which could be any of three zones.
const NO_ZONE =
  /^(?!(?:[CEMW]ET|[EHM]ST|GMT|PRC|RO[CK]|UCT|UTC)$)\w{3}$|(?:^|\/)[a-z]|^SystemV\/|^US\/Pacific-New$|^Canada\/East-/;
const formats = new Map<string, Intl.DateTimeFormat>();

function formatIn(timeZone: string): Intl.DateTimeFormat {
  if (NO_ZONE.test(timeZone)) throw new RangeError();
  const format =
    formats.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const name = format.resolvedOptions().timeZone;
  // Intl also takes a name in the wrong case, and offsets of other forms.
  if (/^[+-]/.test(name) || (name !== timeZone && name.toLowerCase() === timeZone.toLowerCase()))
    throw new RangeError();
  if (formats.size < 1000) formats.set(timeZone, format);
  return format;
}

function offsetOfNamed(zone: string, moment: Date): string {
  try {
    return formatIn(zone).format(moment).split("GMT")[1] || "0:0";
  } catch {
    throw new Error('there is no such time zone; write one like "Europe/Paris" or "+02:00"');
  }
}

/** A Date whose UTC fields are what a clock in the zone shows. */
function wallClock({ seconds, nanos }: Timestamp, zone: string): Date {
  const moment = new Date(Number(seconds) * 1000 + Math.floor(nanos / 1e6));
  if (zone === "") return moment;
  const [, sign, hours, minutes, rest = 0] =
    OFFSET.exec(zone) ?? OFFSET.exec(offsetOfNamed(zone, moment)) ?? [];
  const offset = (Number(hours) * 60 + Number(minutes)) * 60 + Number(rest);
  return new Date(moment.getTime() + (sign === "-" ? -offset : offset) * 1000);
}

const FIELDS: Record<string, (clock: Date) => number> = {
  getFullYear: (clock) => clock.getUTCFullYear(),
  getMonth: (clock) => clock.getUTCMonth(),
  getDate: (clock) => clock.getUTCDate(),
  getDayOfMonth: (clock) => clock.getUTCDate() - 1,
  getDayOfWeek: (clock) => clock.getUTCDay(),
  getDayOfYear: (clock) => (clock.getTime() - new Date(clock).setUTCMonth(0, 1)) / DAY_MS,
  getHours: (clock) => clock.getUTCHours(),
  getMinutes: (clock) => clock.getUTCMinutes(),
  getSeconds: (clock) => clock.getUTCSeconds(),
  getMilliseconds: (clock) => clock.getUTCMilliseconds(),
};

function methodsFor([name, read]: [string, (clock: Date) => number]) {
  function method(this: { message: Timestamp }, zone = ""): bigint {
    return BigInt(read(wallClock(this.message, zone)));
  }
  return [celMethod(name, TIMESTAMP, [], INT, method), celMethod(name, TIMESTAMP, [STRING], INT, method)];
}

export const TIMES = [
  celFunc("timestamp", [STRING], TIMESTAMP, parseTimestamp),
  celFunc("timestamp", [INT], TIMESTAMP, (seconds) =>
    timestampAt(toSeconds(new Date(Number(seconds) * 1000))),
  ),
  celFunc("duration", [STRING], objectType(DurationSchema), parseDuration),
  ...Object.entries(FIELDS).flatMap(methodsFor),
];
