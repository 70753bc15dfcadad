import { createHash } from "node:crypto";
import { checkName, DAY_MS } from "./checks.js";
import { CorralError } from "./errors.js";

export const IDEMPOTENCY_TTL_MS = DAY_MS;

export function checkIdempotencyKey(key: unknown, field = "idempotencyKey"): string | undefined {
  return key === undefined ? undefined : checkName(field, key);
}

/** A 22-character digest of a request, the same whatever the order of its fields. */
export function fingerprint(request: unknown): string {
  return createHash("sha256").update(JSON.stringify(request, sortFields)).digest("base64url").slice(0, 22);
}

function sortFields(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function idempotencyMismatch(): CorralError {
  return new CorralError(
    "IDEMPOTENCY_MISMATCH",
    "this idempotency key was used for a different request. Repeat that request, or use a new key.",
  );
}
