import { isDeepStrictEqual } from "node:util";
import type { ImportResult, LineError, SampleRow } from "../../src/shop/files/index.js";
import { FIELDS } from "../../src/shop/files/options.js";

const MAX_VALUE_LENGTH = 50;

/** An import's result, for a person at a terminal. */
export function describeImport(path: string, result: ImportResult): string {
  // A service of version 0.1 sends the counts and errors alone.
  const { created, updated, unchanged, skipped, errors, warnings = [], sample, previewToken } = result;
  const counts = `${created} created, ${updated} updated, ${unchanged} unchanged, ${skipped} skipped.`;
  return [
    ...(result.columns ? describeLayout(result) : []),
    ...(sample ?? []).map((row) => `${path}:${row.line}: ${describeRow(row)}`),
    ...byLine(path, errors),
    ...warnings.map(
      ({ line, count, message }) =>
        `${path}:${line}: warning: ${message}${count > 1 ? ` (${count} rows)` : ""}`,
    ),
    ...(previewToken ? [`To make exactly these changes or none, use --preview-token=${previewToken}`] : []),
    sample ? `Dry run, so nothing was written: ${counts}` : counts,
  ].join("\n");
}

/** `file:line: message`, which editors and terminals turn into a link. */
export function byLine(path: string, errors: LineError[]): string[] {
  return errors.map(
    ({ line, column, message }) => `${path}:${line}: ${column ? `${column}: ` : ""}${message}`,
  );
}

/** Says nothing of a plain file whose columns were all used, except in a dry run. */
function describeLayout({ format, sheet, columns, sample }: ImportResult): string[] {
  if (!sample && format === "plain" && sheet === undefined && columns.ignored.length === 0) return [];
  const used = Object.entries(columns.used).map(([field, header]) => `${field} from ${show(header)}`);
  return [
    `Format: ${format}${sheet === undefined ? "" : `, sheet ${show(sheet)}`}`,
    `Columns: ${used.join(", ")}`,
    ...(columns.ignored.length > 0 ? [`Ignored: ${columns.ignored.map(show).join(", ")}`] : []),
  ];
}

function describeRow({ outcome, before, after }: SampleRow): string {
  const changes = FIELDS.slice(1).flatMap((field) => {
    const blank = field === "tags" ? [] : null;
    if (isDeepStrictEqual(before ? before[field] : blank, after[field])) return [];
    return `${field} ${before ? `${show(before[field])} → ` : ""}${show(after[field])}`;
  });
  return `${show(after.sku)} ${outcome}${changes.length > 0 ? `: ${changes.join(", ")}` : ""}`;
}

function show(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}
