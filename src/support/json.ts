import { CorralError, invalidInput } from "./errors.js";
import { JsonText } from "./exact-numbers.js";

export const MAX_JSON_BYTES = 1024 * 1024;

/** A user's payload as the JSON text that is stored. `undefined` is stored as null. */
export function toJson(field: string, value: unknown, maxBytes = MAX_JSON_BYTES): string {
  let text: string;
  try {
    text = value instanceof JsonText ? value.text : (JSON.stringify(value) ?? "null");
  } catch (error) {
    throw invalidInput(field, `cannot be written as JSON (${(error as Error).message.split("\n")[0]})`);
  }
  // A UTF-16 unit is at most 3 bytes, so short text needs no count.
  if (text.length * 3 > maxBytes && Buffer.byteLength(text) > maxBytes) {
    throw new CorralError("TOO_LARGE", `${field} is over the limit of ${maxBytes} bytes as JSON.`);
  }
  return text;
}
