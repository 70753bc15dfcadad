import { DECIMAL_MARKS, type DecimalMark } from "./options.js";

/** What a cell means under each decimal mark that can read it, as plain digits: `1299.5`. */
export type Amount = Partial<Record<DecimalMark, string>>;

const MAX_AMOUNT_LENGTH = 64;
const CODES = Intl.supportedValuesOf("currency").join("|");
// Not ¢: 50¢ is no price of 50.
const CURRENCY = `(?:[a-z]{0,3}(?!¢)\\p{Sc}|${CODES}|euros?|kr|zł|kč|s?fr|ft|lei|tl|rs|руб|円|元)\\.?`;
const AMOUNT = new RegExp(
  `^(-?)(?:${CURRENCY}\\s*){0,2}(-?)([\\d.,][\\d.,'’\\s]*?)(?:[.,][-–]{1,2})?(?:\\s*${CURRENCY}){0,2}$`,
  "iu",
);
/** Most cells of most files. Reading them by `AMOUNT` would be a quarter of an import's work in Node. */
const PLAIN = /^(0|[1-9]\d*)(\.\d\d?)?$/;
/** Up to fifteen digits, which pass through a JavaScript number exactly. */
const EXPONENT = /^\d([.,]\d{1,14}0*)?E[+-]?\d{1,2}$/i;

/** Thousands come in threes, or in India's twos before the last three. */
function numberPattern(decimal: string, thousands: string): RegExp {
  const grouped = `[1-9]\\d{0,2}([${thousands}'’\\s])(?:\\d{2,3}\\2)*\\d{3}`;
  return new RegExp(`^(?=.*\\d)(\\d*|${grouped})(?:[${decimal}](\\d*))?$`);
}
const NUMBER = { ".": numberPattern(".", ","), ",": numberPattern(",", ".") };

/** Reads a number as people write one, and exactly. Undefined if it is none. */
export function parseAmount(text: string): Amount | undefined {
  if (text.length > MAX_AMOUNT_LENGTH) return undefined;
  const [isPlain, units, cents = ""] = PLAIN.exec(text) ?? [];
  if (isPlain) {
    const plain = `${units}${cents.replace(/\.?0*$/, "")}`;
    return cents ? { ".": plain } : { ".": plain, ",": plain };
  }
  // Full-width digits and marks alone: applied to all of it, NFKC would make 5² into 52.
  const cell = text.replace(/[．，０-９]/g, (wide) => wide.normalize("NFKC"));
  if (EXPONENT.test(cell)) {
    const plain = String(Number(cell.replace(",", ".")));
    return { ".": plain, ",": plain };
  }
  const match = AMOUNT.exec(cell);
  if (!match) return undefined;
  const [, sign, signAfterCurrency, digits = ""] = match;
  let amount: Amount | undefined;
  for (const mark of DECIMAL_MARKS) {
    const [isNumber, whole = "", , decimals = ""] = NUMBER[mark].exec(digits) ?? [];
    if (!isNumber) continue;
    const integer = whole.replace(/\D/g, "").replace(/^0+/, "") || "0";
    const fraction = decimals.replace(/0+$/, "");
    amount ??= {};
    amount[mark] = `${sign || signAfterCurrency}${integer}${fraction && "."}${fraction}`;
  }
  return amount;
}

/** `2,400` is 2400 under one mark and 2.4 under the other. */
export function isAmbiguous(amount: Amount | undefined): boolean {
  return amount?.["."] !== undefined && amount[","] !== undefined && amount["."] !== amount[","];
}

/** The mark that a number such as `4,75` shows its file to use. */
export function markShownBy(amount: Amount | undefined): DecimalMark | undefined {
  if (!amount || (amount["."] && amount[","])) return undefined;
  return amount["."] ? "." : ",";
}
