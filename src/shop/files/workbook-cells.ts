import { LRUCache } from "lru-cache";
import type { TableRow } from "./table.js";

/** A number that has a format comes with its code, such as `#,##0.00`. */
export type WorkbookCell = string | number | boolean | Date | null | [value: number, format: string];

/** All that a spreadsheet keeps. Past them lies the noise of binary fractions: 8.199999999999999. */
const SIGNIFICANT_DIGITS = 15;

const writers = new LRUCache<string, (value: number) => string>({ max: 500, memoMethod: writerFor });

export function toTableRow(values: WorkbookCell[], line: number): TableRow {
  const numberCells: number[] = [];
  const cells = values.map((value, at) => {
    if (value === null) return "";
    if (typeof value === "string") return value;
    if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
    if (value instanceof Date) return value.toJSON()?.replace("T00:00:00.000Z", "") ?? "#VALUE!";
    numberCells.push(at);
    return typeof value === "number" ? inFull(value) : writers.memo(value[1])(value[0]);
  });
  return { line, cells, numberCells };
}

/** A longer whole number has lost its last digits, and is shown as a spreadsheet shows that. */
function inFull(value: number): string {
  const kept = Number(value.toPrecision(SIGNIFICANT_DIGITS));
  return Math.abs(kept) < 10 ** SIGNIFICANT_DIGITS ? String(kept) : kept.toExponential().toUpperCase();
}

/** Gives the digits that the sheet shows under a format, without its currency and thousands marks. */
function writerFor(format: string): (value: number) => string {
  const [positive = ""] = format.split(";");
  // A code with leading zeros, such as 00000 or "FL-"000.
  if (/^(?=.*00)("[^"0]*"|\\[^0]|[0-])+$/.test(positive)) {
    const mask = positive.replace(/["\\]/g, "");
    const width = mask.replace(/[^0]/g, "").length;
    return (value) => {
      if (!Number.isInteger(value) || value < 0 || value >= 10 ** SIGNIFICANT_DIGITS) return inFull(value);
      const digits = [...String(value).padStart(width, "0")];
      const first = digits.splice(0, digits.length - width + 1).join("");
      digits.unshift(first);
      return mask.replace(/0/g, () => digits.shift() as string);
    };
  }
  const bare = positive.replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, "");
  if (bare.includes("%")) return (value) => `${inFull(value * 100)}%`;
  const [isFixed, decimals = ""] = /^[^0#Ee/]*[0#][0#,]*(?:\.([0#]{0,15}))?[^0#Ee/,]*$/.exec(bare) ?? [];
  if (!isFixed) return inFull;
  const rounding = new Intl.NumberFormat("en", {
    useGrouping: false,
    maximumFractionDigits: decimals.length,
  });
  // As text, so that 1.005 rounds up as it does in the sheet.
  return (value) => inFull(Number(rounding.format(inFull(value) as `${number}`)));
}
