import iconv from "iconv-lite";
import { checkChoice, checkFlag, checkName, checkOptionNames } from "../../support/checks.js";
import { CorralError } from "../../support/errors.js";

/** The product fields that a file can hold, in the order that an export writes them. */
export const FIELDS = ["sku", "name", "price", "category", "stock", "tags", "description"] as const;
export type Field = (typeof FIELDS)[number];

export const DELIMITERS = [",", ";", "\t", "|"] as const;
export const DECIMAL_MARKS = [".", ","] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

export const FORMAT_NAMES = ["plain", "shopify", "woocommerce", "magento", "prestashop", "google"] as const;
/** Whose file it is. `plain` is any other list. More may be added. */
export type FormatName = (typeof FORMAT_NAMES)[number];

/** What `onProgress` receives. */
export interface ImportProgress {
  /** The file is read and checked whole before any of it is written. */
  phase: "reading" | "writing";
  /** How much of the phase is done, from 0 to 1. */
  fraction: number;
}

/** How to read a file, and whether to write it. */
export interface ImportOptions {
  /** The header of each field's column, where it is not a usual one. An empty header leaves the field alone. */
  columns?: Partial<Record<Field, string>>;
  /** Whose file it is, where its headers mislead. `plain` reads any file as a price list. */
  format?: FormatName;
  /** The name of the sheet to read, in a workbook where several hold products. */
  sheet?: string;
  /** By default, that of a `sep=` line, else the one that splits the header row. */
  delimiter?: (typeof DELIMITERS)[number];
  /** By default, the one that the file's other numbers use. */
  decimal?: DecimalMark;
  /** Default `utf-8`. */
  charset?: string;
  /** Import the sound rows and report the others. By default one bad row rejects the file. */
  skipInvalid?: boolean;
  /** Check and count, but write nothing. The result also has `sample` and `previewToken`. */
  dryRun?: boolean;
  /** From a dry run. If the import would now make other changes, it rejects with `PRECONDITION_FAILED`. */
  previewToken?: string;
  /** Stops an import that has not committed. Nothing is written, and the call rejects with the reason. */
  signal?: AbortSignal;
  /** Called many times in each phase. */
  onProgress?(progress: ImportProgress): void;
}

/** The options as a query or a command's flags give them, with each column's header beside the others. */
export type FlatOptions = ImportOptions["columns"] & Omit<ImportOptions, "columns" | "signal" | "onProgress">;

export function fromFlatOptions(flat: FlatOptions): ImportOptions {
  const { sku, name, price, category, stock, tags, description, ...others } = flat;
  return { columns: { sku, name, price, category, stock, tags, description }, ...others };
}

const OPTIONS = [
  "columns",
  "format",
  "sheet",
  "delimiter",
  "decimal",
  "charset",
  "skipInvalid",
  "dryRun",
  "previewToken",
  "signal",
  "onProgress",
];

export function checkOptions(options: ImportOptions): void {
  // A misspelt dryRun would write.
  checkOptionNames(options, OPTIONS);
  const { columns = {}, format, delimiter, decimal, charset } = options;
  for (const name of ["sheet", "previewToken"] as const) {
    if (options[name] !== undefined) checkName(name, options[name]);
  }
  for (const [field, header] of Object.entries(columns)) {
    checkChoice("columns", field, FIELDS);
    if (header !== undefined && (header !== "" || field === "sku")) checkName(field, header);
  }
  if (format !== undefined) checkChoice("format", format, FORMAT_NAMES);
  if (delimiter !== undefined) checkChoice("delimiter", delimiter, DELIMITERS);
  if (decimal !== undefined) checkChoice("decimal", decimal, DECIMAL_MARKS);
  for (const flag of ["skipInvalid", "dryRun"] as const) {
    checkFlag(flag, options[flag] ?? false);
  }
  if (charset !== undefined && !iconv.encodingExists(charset)) {
    throw new CorralError(
      "UNSUPPORTED_MEDIA_TYPE",
      `the charset ${JSON.stringify(charset)} is not known. Name one such as utf-8 or windows-1252.`,
    );
  }
}
