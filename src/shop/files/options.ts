import iconv from "iconv-lite";
import { checkChoice, checkName } from "../../support/checks.js";
import { CorralError, invalidInput } from "../../support/errors.js";

/** The product fields that a file can hold, in the order that an export writes them. */
export const FIELDS = ["sku", "name", "price", "category", "stock", "tags", "description"] as const;
export type Field = (typeof FIELDS)[number];

export const DELIMITERS = [",", ";", "\t", "|"] as const;
export const DECIMAL_MARKS = [".", ","] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

export interface ImportProgress {
  phase: "reading" | "writing";
  /** How much of the phase is done, from 0 to 1. */
  fraction: number;
}

export interface ImportOptions {
  /** The header of each field's column, where it is not a usual one. An empty header leaves the field alone. */
  columns?: Partial<Record<Field, string>>;
  /** By default, that of a `sep=` line, else the one that splits the header row. */
  delimiter?: (typeof DELIMITERS)[number];
  /** By default, the one that the file's other numbers use. */
  decimal?: DecimalMark;
  /** Default `utf-8`. */
  charset?: string;
  /** Import the sound rows and report the others. By default one bad row rejects the file. */
  skipInvalid?: boolean;
  /** Check and count, but write nothing. */
  dryRun?: boolean;
  /** Stops an import that has not committed. Nothing is written, and the call rejects with the reason. */
  signal?: AbortSignal;
  /** Called many times in each phase. */
  onProgress?(progress: ImportProgress): void;
}

const OPTIONS = [
  "columns",
  "delimiter",
  "decimal",
  "charset",
  "skipInvalid",
  "dryRun",
  "signal",
  "onProgress",
];

export function checkOptions(options: ImportOptions): void {
  const { columns = {}, delimiter, decimal, charset } = options;
  // A misspelt dryRun would write.
  for (const name of Object.keys(options)) {
    if (!OPTIONS.includes(name))
      throw invalidInput(name, `is not an option of an import: ${OPTIONS.join(", ")}`);
  }
  for (const [field, header] of Object.entries(columns)) {
    checkChoice("columns", field, FIELDS);
    if (header !== undefined && (header !== "" || field === "sku")) checkName(field, header);
  }
  if (delimiter !== undefined) checkChoice("delimiter", delimiter, DELIMITERS);
  if (decimal !== undefined) checkChoice("decimal", decimal, DECIMAL_MARKS);
  for (const flag of ["skipInvalid", "dryRun"] as const) {
    if (typeof (options[flag] ?? false) !== "boolean") throw invalidInput(flag, "must be true or false");
  }
  if (charset !== undefined && !iconv.encodingExists(charset)) {
    throw new CorralError(
      "UNSUPPORTED_MEDIA_TYPE",
      `the charset ${JSON.stringify(charset)} is not known. Name one such as utf-8 or windows-1252.`,
    );
  }
}
