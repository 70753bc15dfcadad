import { randomUUID } from "node:crypto";

// JSON.parse rounds a number that a double cannot hold, such as a 64-bit id from another language, and
// Node 20 has no JSON.rawJSON. These functions carry such JSON as text, and cost other JSON one regex.

/** Starts the string that stands for some JSON while JSON.parse or JSON.stringify runs. No user's text has it. */
const STAND_IN = randomUUID();
const WRITTEN_STAND_IN = new RegExp(`"${STAND_IN}(\\d+)"`, "g");

/** A double holds any 15 digits, unless the number is tiny. Text without a match needs no closer look. */
const LONG_NUMBER = /\d[\d.]{15}|\d[eE]-\d{3}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const TEXTS = Symbol("the JSON text of fields with long numbers");
type Holder = Record<string, unknown> & { [TEXTS]?: Record<string, JsonText> };

/** Until it is, `jsonText` has nothing to look for, and JSON.stringify is much faster without a replacer. */
let isInUse = false;

/** A JSON value as its text. `toJson` and `jsonText` write it as it is. */
export class JsonText {
  constructor(readonly text: string) {
    isInUse = true;
  }

  toJSON(): unknown {
    return JSON.parse(this.text);
  }
}

/** JSON.stringify, with the text of each `JsonText` and of each field that `keepDigits` has marked. */
export function jsonText(value: unknown): string {
  if (!isInUse) return JSON.stringify(value);
  const texts: string[] = [];
  const written = JSON.stringify(value, function (this: Holder, name, member) {
    const kept = this[TEXTS]?.[name] ?? this[name];
    return kept instanceof JsonText ? STAND_IN + (texts.push(kept.text) - 1) : member;
  });
  return texts.length === 0
    ? written
    : written.replace(WRITTEN_STAND_IN, (_, index) => texts[index] as string);
}

/**
 * Notes that `holder[field]` was parsed from `text`, so that a reply over HTTP has the same digits. A program
 * sees plain numbers, and the note follows the holder through `{...holder}`.
 */
export function keepDigits<Value extends object>(
  holder: Value,
  field: keyof Value & string,
  text: string | null | undefined,
): Value {
  if (text && hasLongNumber(text))
    (holder as Holder)[TEXTS] = {
      __proto__: null,
      ...(holder as Holder)[TEXTS],
      [field]: new JsonText(text),
    } as never;
  return holder;
}

/** Whether JSON.parse would change a number in this well-formed JSON. */
export function hasLongNumber(text: string): boolean {
  if (!LONG_NUMBER.test(text)) return false;
  for (const [token] of text.matchAll(STRING_OR_NUMBER)) if (isLongNumber(token)) return true;
  return false;
}

/** Parses well-formed JSON, with a `JsonText` for each number that a double cannot hold. */
export function parseExactly(text: string): unknown {
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    isLongNumber(token) ? `"${STAND_IN}${token}"` : token,
  );
  return JSON.parse(marked, (_name, value) =>
    typeof value === "string" && value.startsWith(STAND_IN)
      ? new JsonText(value.slice(STAND_IN.length))
      : value,
  );
}

function isLongNumber(token: string): boolean {
  if (token[0] === '"' || !LONG_NUMBER.test(token)) return false;
  const written = String(Number(token));
  if (written === token) return false;
  // A whole number must stay one: 1e+21 is a float in other languages.
  return !/[.eE]/.test(token) || significantDigits(written) !== significantDigits(token);
}

function significantDigits(number: string): string {
  return /[1-9](?:\d*[1-9])?/.exec(number.replace(/[eE].*|\./g, ""))?.[0] ?? "";
}
