/** In the Python loader's CEL an integer is rounded to meet a double, as it is in the library's `<`. */

import {
  celEnv,
  celFunc,
  CelScalar,
  type CelValue,
  isCelList,
  isCelMap,
  isCelUint,
  listType,
  parse,
  plan,
} from "@bufbuild/cel";

const { BOOL, DYN } = CelScalar;
const byTheLibrary = plan(celEnv(), parse("one == other"));

function isEqual(one: CelValue | undefined, other: CelValue | undefined): boolean {
  if (one === undefined || other === undefined) return false;
  if (typeof one === "number" || typeof other === "number") return asDouble(one) === asDouble(other);
  if (typeof one !== "object" && typeof other !== "object") return one === other;
  if (isCelList(one) && isCelList(other)) {
    return one.size === other.size && [...one].every((item, index) => isEqual(item, other.get(index)));
  }
  if (isCelMap(one) && isCelMap(other)) {
    return one.size === other.size && [...one].every(([key, item]) => isEqual(item, other.get(key)));
  }
  return byTheLibrary({ one, other }) === true;
}

function asDouble(given: CelValue): number {
  const value = isCelUint(given) ? given.value : given;
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : NaN;
}

export const EQUALITY = [
  celFunc("_==_", [DYN, DYN], BOOL, isEqual),
  celFunc("_!=_", [DYN, DYN], BOOL, (one, other) => !isEqual(one, other)),
  celFunc("@in", [DYN, listType(DYN)], BOOL, (value, list) => [...list].some((item) => isEqual(value, item))),
];
