import { CorralError } from "../support/errors.js";

/** What a middleware's `key` gave, or "" for nothing. As text, every object would be the same key. */
export function keyAsText(middleware: string, key: unknown): string {
  if (key === undefined || key === null) return "";
  if (typeof key === "string" || Number.isFinite(key)) return String(key);
  throw new CorralError("INVALID_SETTING", `${middleware}'s key must give text, a number or nothing.`);
}
