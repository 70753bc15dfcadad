import { hasCode } from "../../support/errors.js";
import { fromUnits, toUnits } from "../price.js";
import { FIELD_RULES, MAX_DESCRIPTION_LENGTH } from "../product.js";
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
  /** The mark of a file whose numbers show none. */
  assumed?: DecimalMark | undefined;
}

/** Shops guard a minus with an apostrophe, and spreadsheets have three more ways to show one. */
const NEGATIVE = /^(?:(?:'-|−)(.+)|\((.+)\)|([\d.,]*\d)-)$/;

/** Given for a shop's own export. A value that shops allow and the catalog does not is then mended, and reported. */
type Mend = ((warning: string) => void) | undefined;

/** A cell as the value that is stored, or a `BadCell`. Undefined leaves the field alone. */
export function readValue(field: Field, cell: string, notation: Notation, mend: Mend): unknown {
  if (mend && field === "description" && cell.length > MAX_DESCRIPTION_LENGTH) {
    return mend(`The description is over ${MAX_DESCRIPTION_LENGTH} characters long, and was left alone.`);
  }
  const value = interpret(field, cell, notation, mend);
  if (value instanceof BadCell) return value;
  try {
    return FIELD_RULES[field](value);
  } catch (error) {
    if (!hasCode(error, "INVALID_INPUT")) throw error;
    return new BadCell(`The ${error.detail} The cell has ${quoted(cell)}.`);
  }
}

function interpret(field: Field, cell: string, notation: Notation, mend: Mend): unknown {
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
    case "price": {
      const digits = readNumber(field, text, notation);
      return mend && typeof digits === "string" ? mendPrice(digits, mend) : digits;
    }
    case "stock": {
      const digits = readNumber(field, mend ? text.replace(NEGATIVE, "-$1$2$3") : text, notation);
      if (digits instanceof BadCell) return digits;
      return mend ? mendStock(Number(digits), mend) : Number(digits);
    }
    case "tags":
      if (!LIST_LITERAL.test(text)) return readTags(readText(cell));
      return new BadCell(`The tags ${quoted(text)} are in brackets. Write them bare, as in "bio, new".`);
    default:
      return readText(cell);
  }
}

/** A price without tax is often worked back from one with it: 16.658333. */
function mendPrice(digits: string, warn: NonNullable<Mend>): string {
  const fifthDecimal = /^\d+\.\d{4}(\d)/.exec(digits)?.[1];
  if (!fifthDecimal) return digits;
  warn("The price has more than four decimals, and was rounded to four.");
  return fromUnits(toUnits(digits) + (fifthDecimal >= "5" ? 1n : 0n));
}

function mendStock(stock: number, warn: NonNullable<Mend>): number {
  if (stock < 0) warn("The stock is below zero, as after overselling, and was taken as 0.");
  else if (!Number.isInteger(stock)) warn("The stock is not a whole number, and was rounded down.");
  return Math.max(0, Math.floor(stock));
}

function readNumber(field: Field, text: string, { stated, shown, assumed }: Notation): string | BadCell {
  const amount = parseAmount(text);
  const fault = (what: string) => new BadCell(`The ${field} ${quoted(text)} ${what}.`);
  if (!amount) return fault("is not a number");
  if (stated) return amount[stated] ?? fault(`is not a number with "${stated}" as its decimal mark`);
  if (!isAmbiguous(amount)) return (amount["."] ?? amount[","]) as string;
  const [mark = assumed, rival] = shown;
  if (mark && !rival) return amount[mark] as string;
  return fault(`is ambiguous: set decimal to "." to read it as ${amount["."]}, or to "," for ${amount[","]}`);
}
