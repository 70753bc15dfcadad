import { invalidInput } from "../../support/errors.js";

/** A stream id: the server's time in milliseconds, then a serial that grows by one with each entry. */
export const ID_FORM = /^(?:0|[1-9]\d{0,18})-(?:0|[1-9]\d{0,18})$/;

export function checkId(field: string, id: unknown): string {
  if (typeof id !== "string" || !ID_FORM.test(id)) {
    throw invalidInput(field, "must be an id from this stream, such as 1767225600000-42");
  }
  return id;
}

export function isLater(id: string, than: string): boolean {
  const [ms, serial] = id.split("-");
  const [otherMs, otherSerial] = than.split("-");
  return ms === otherMs ? Number(serial) > Number(otherSerial) : Number(ms) > Number(otherMs);
}

/** When the entry was appended, in ISO 8601. */
export function timeOf(id: string): string {
  return new Date(Number.parseInt(id, 10)).toISOString();
}
