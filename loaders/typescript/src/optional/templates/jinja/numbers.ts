/** Arithmetic and rounding, as Python does them. */

import { Fault, TooMuchWork, Unsupported } from "../failure.js";

const MAX_BITS = 4096n;
const LIMIT = 1n << (MAX_BITS + 1n);
const MOST_DECIMALS = 99;

export function checkedInteger(integer: bigint): bigint {
  if (integer >= LIMIT || integer <= -LIMIT) throw new TooMuchWork();
  return integer;
}

export function toFraction(number: bigint | number): number {
  const fraction = Number(number);
  if (typeof number === "bigint" && !Number.isFinite(fraction)) throw new Fault("an integer is too large");
  return fraction;
}

export function truncated(number: bigint | number): bigint {
  if (typeof number === "bigint") return number;
  if (!Number.isFinite(number)) throw new Fault("a number is not finite");
  return BigInt(Math.trunc(number));
}

export function calculate(operator: string, left: bigint | number, right: bigint | number): bigint | number {
  if (Number(right) === 0 && ["/", "//", "%"].includes(operator)) throw new Fault("division by zero");
  if (operator === "**") return power(left, right);
  if (typeof left === "bigint" && typeof right === "bigint") {
    return operator === "/"
      ? exactly(left) / exactly(right)
      : checkedInteger(ofIntegers(operator, left, right));
  }
  return ofFractions(operator, toFraction(left), toFraction(right));
}

function exactly(integer: bigint): number {
  if (!Number.isSafeInteger(Number(integer))) throw new Unsupported("`/` on an integer past 2^53");
  return Number(integer);
}

function ofIntegers(operator: string, left: bigint, right: bigint): bigint {
  if (operator === "+") return left + right;
  if (operator === "-") return left - right;
  if (operator === "*") return left * right;
  const remainder = ((left % right) + right) % right;
  return operator === "%" ? remainder : (left - remainder) / right;
}

function ofFractions(operator: string, left: number, right: number): number {
  if (operator === "+") return left + right;
  if (operator === "-") return left - right;
  if (operator === "*") return left * right;
  if (operator === "/") return left / right;
  const rest = left % right;
  const wraps = rest !== 0 && rest < 0 !== right < 0;
  if (operator === "%") return wraps ? rest + right : rest === 0 ? 0 * Math.sign(right) : rest;
  const quotient = Math.round((left - rest) / right - Number(wraps));
  return quotient === 0 ? 0 * (left / right) : quotient;
}

/** The last digit of a fraction's power depends on the machine's library. */
function power(base: bigint | number, exponent: bigint | number): bigint {
  if (typeof base === "number" || typeof exponent === "number" || exponent < 0n) {
    throw new Unsupported("`**` with a fraction or a negative exponent");
  }
  const bits = BigInt((base < 0n ? -base : base).toString(2).length - 1);
  if (bits * exponent > MAX_BITS) throw new TooMuchWork();
  return checkedInteger(base ** exponent);
}

/** With so many decimals. Unlike `toFixed`, it rounds an exact half to the even digit. */
export function fixed(number: number, decimals: number): string {
  if (!(Math.abs(number) < 1e21) || decimals < 0 || decimals > MOST_DECIMALS) {
    throw new Unsupported("rounding to tens, to 100 decimals or more, or of a number past 1e21");
  }
  const [sign, size] = [number < 0 || Object.is(number, -0) ? "-" : "", Math.abs(number)];
  const isHalf = (size * 2 ** (decimals + 1)) % 2 === 1;
  const cut = size.toFixed(decimals + 1).replace(/\.?\d$/, "");
  return sign + (isHalf && Number(cut.at(-1)) % 2 === 0 ? cut : size.toFixed(decimals));
}
