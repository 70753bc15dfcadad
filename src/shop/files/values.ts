import { hasCode } from "../../support/errors.js";
import { FIELD_RULES } from "../product.js";
import { isAmbiguous, parseAmount } from "./amounts.js";
import { CODE_AS_NUMBER, FORMULA_ERROR, LIST_LITERAL, readSku, readTags, readText } from "./cells.js";
import type { DecimalMark, Field } from "./options.js";
import { quoted } from "./skipped.js";

/** Returned, not thrown: a file may hold a million. */
export class BadCell {
  constructor(readonly message: string) {}
}

/** The decimal mark that the caller named, and those that the file's plain numbers use. */
export interface Notation {
  stated: DecimalMark | undefined;
  shown: Set<DecimalMark>;
}

/** A cell as the value that is stored, or a `BadCell`. */
export function readValue(field: Field, cell: string, notation: Notation): unknown {
  const value = interpret(field, cell, notation);
  if (value instanceof BadCell) return value;
  try {
    return FIELD_RULES[field](value);
  } catch (error) {
    if (!hasCode(error, "INVALID_INPUT")) throw error;
    return new BadCell(`The ${error.detail} The cell has ${quoted(cell)}.`);
  }
}

function interpret(field: Field, cell: string, notation: Notation): unknown {
  const text = cell.trim();
  if (text === "" || text === '=""') {
    if (field === "sku" || field === "name" || field === "price")
      return new BadCell(`The ${field} is blank.`);
    return field === "tags" ? [] : null;
  }
  if (FORMULA_ERROR.test(text)) {
    return new BadCell(`The ${field} is ${text}, which a spreadsheet shows for a formula that failed.`);
  }
  switch (field) {
    case "sku":
      if (!CODE_AS_NUMBER.test(text)) return readSku(cell);
      return new BadCell(
        `The sku ${quoted(text)} looks like a code that a spreadsheet has rewritten as a number. Format the ` +
          "column as text and enter it again, or put an apostrophe before it if it is right.",
      );
    case "price":
      return readNumber(field, text, notation);
    case "stock": {
      const digits = readNumber(field, text, notation);
      return digits instanceof BadCell ? digits : Number(digits);
    }
    case "tags":
      if (!LIST_LITERAL.test(text)) return readTags(readText(cell));
      return new BadCell(`The tags ${quoted(text)} are in brackets. Write them bare, as in "bio, new".`);
    default:
      return readText(cell);
  }
}

function readNumber(field: Field, text: string, { stated, shown }: Notation): string | BadCell {
  const amount = parseAmount(text);
  const fault = (what: string) => new BadCell(`The ${field} ${quoted(text)} ${what}.`);
  if (!amount) return fault("is not a number");
  if (stated) return amount[stated] ?? fault(`is not a number with "${stated}" as its decimal mark`);
  if (!isAmbiguous(amount)) return (amount["."] ?? amount[","]) as string;
  const [mark, rival] = shown;
  if (mark && !rival) return amount[mark] as string;
  return fault(`is ambiguous: set decimal to "." to read it as ${amount["."]}, or to "," for ${amount[","]}`);
}
