import { createHash } from "node:crypto";
import { warnOfUnknownOptions } from "../../support/checks.js";
import { CorralError, invalidInput } from "../../support/errors.js";
import type { Product } from "../product.js";

/** Makes a write depend on what is stored. If it does not hold, the write rejects with `PRECONDITION_FAILED`. */
export interface WriteConditions {
  /** Write only if the product still has this `etagOf`, or one of these. `*` asks only that it exists. */
  ifMatch?: string | readonly string[];
  /** `*` writes only if there is no such product. With tags, only if it has none of them. */
  ifNoneMatch?: string | readonly string[];
}

export const CONDITION_NAMES = ["ifMatch", "ifNoneMatch"] as const;

export function etagOfJson(json: Buffer | string): string {
  return `"${createHash("sha256").update(json).digest("base64url").slice(0, 22)}"`;
}

/** The `ETag` that `GET /v1/products/{sku}` sends with this product. Any change of it gives another. */
export function etagOf({ sku, name, price, category, tags, description, stock }: Product): string {
  return etagOfJson(JSON.stringify({ sku, name, price, category, tags, description, stock }));
}

export function checkConditions(call: string, options: WriteConditions, ...others: string[]): void {
  warnOfUnknownOptions(call, options, [...CONDITION_NAMES, ...others]);
  for (const name of CONDITION_NAMES) {
    if (options[name] !== undefined && ![options[name]].flat().every((tag) => typeof tag === "string")) {
      throw invalidInput(name, "must be an ETag, a list of them, or *");
    }
  }
}

/** Call it with the row locked. Undefined means that there is no such product. */
export function requireConditions(
  { ifMatch, ifNoneMatch }: WriteConditions,
  stored: Product | undefined,
): void {
  if (ifMatch === undefined && ifNoneMatch === undefined) return;
  const etag = stored && etagOf(stored);
  const refuse = (reason: string) =>
    new CorralError("PRECONDITION_FAILED", `${reason}, so nothing was written.`);
  if (ifMatch !== undefined && ifMatch !== "*" && etag && ![ifMatch].flat().includes(etag)) {
    throw refuse("the product has changed since the ETag in If-Match was read");
  }
  if (ifMatch !== undefined && !etag) throw refuse("If-Match was given, and there is no such product");
  // This comparison, unlike that of If-Match, is the weak one.
  if (etag && [ifNoneMatch].flat().some((tag) => tag === "*" || tag?.replace(/^W\//, "") === etag)) {
    throw refuse("the product exists, and matches If-None-Match");
  }
}
