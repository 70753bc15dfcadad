import { invalidInput } from "./errors.js";
import { warnOnce } from "./warnings.js";

export const MAX_NAME_LENGTH = 256;
/** The most items in one page or one batch. */
export const MAX_ITEMS = 1_000;

export const SECOND_MS = 1_000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
export const YEAR_MS = 366 * DAY_MS;

export function checkName(field: string, name: unknown): string {
  if (typeof name !== "string" || name === "" || isTooLong(name)) {
    throw invalidInput(field, `must be text of 1 to ${MAX_NAME_LENGTH} characters`);
  }
  // UTF-8 writes every lone surrogate as U+FFFD, so two such names would meet in one key.
  if (!name.isWellFormed()) throw invalidInput(field, "must be well-formed Unicode");
  return name;
}

function isTooLong(name: string): boolean {
  if (name.length <= MAX_NAME_LENGTH) return false;
  return name.length > 2 * MAX_NAME_LENGTH || [...name].length > MAX_NAME_LENGTH;
}

export function checkInteger(field: string, value: unknown, min: number, max: number): number {
  if (typeof value !== "number" || !Number.isInteger(value) || value < min || value > max) {
    throw invalidInput(field, `must be a whole number from ${min} to ${max}`);
  }
  return value;
}

export function checkFlag(field: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw invalidInput(field, "must be true or false");
  return value;
}

export function checkChoice<Choice extends string>(
  field: string,
  value: unknown,
  choices: readonly Choice[],
): Choice {
  if (!choices.includes(value as Choice)) throw invalidInput(field, `must be one of ${choices.join(", ")}`);
  return value as Choice;
}

/** A misspelt option would silently do nothing. `path` leads the field's name in the error. */
export function checkOptionNames(options: unknown, names: readonly string[], path = ""): void {
  if (typeof options !== "object" || options === null) throw invalidInput("options", "must be an object");
  for (const name in options) {
    if (!names.includes(name))
      throw invalidInput(path + name, `is not one of the options ${names.join(", ")}`);
  }
}

/** As `checkOptionNames`, for a call on which programs may already pass a stray option: an error would break them. */
export function warnOfUnknownOptions(call: string, options: unknown, names: readonly string[]): void {
  if (typeof options !== "object") return;
  for (const name in options) {
    if (names.includes(name)) continue;
    warnOnce("UNKNOWN_OPTION", `${call} ignores the option "${name}". It takes ${names.join(", ")}.`);
  }
}

export function checkList<Item>(field: string, items: readonly Item[], max = MAX_ITEMS): readonly Item[] {
  if (!Array.isArray(items) || items.length > max) {
    throw invalidInput(field, `must be a list of at most ${max} items`);
  }
  return items;
}

export function checkTimeZone(field: string, timeZone: string): string {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    throw invalidInput(field, "must be an IANA time zone, such as Europe/Istanbul");
  }
  return timeZone;
}
