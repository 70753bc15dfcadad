import { call, refusal } from "./client.js";
import type { ImportResult } from "./types.js";

const TIMEOUT_MS = 600_000;
const XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

/** How to read a file: its charset, delimiter, decimal mark or sheet, and each field's header. */
export type Reading = Record<string, string | undefined>;

export function isWorkbook(file: File): boolean {
  return /\.xlsx?$/i.test(file.name);
}

export function sendFile(
  file: File,
  { charset = "utf-8", ...options }: Reading,
  flags: { dryRun?: boolean; skipInvalid: boolean; previewToken?: string },
  signal?: AbortSignal,
): Promise<ImportResult> {
  return call<ImportResult>("POST", "v1/products/import", {
    query: { ...options, ...flags },
    body: file,
    headers: { "Content-Type": isWorkbook(file) ? XLSX_TYPE : `text/csv; charset=${charset}` },
    timeoutMs: TIMEOUT_MS,
    signal,
  }).catch(async (error) => {
    // A browser will not send a file that was saved again, and reports that as a network failure.
    if (await isReadable(file)) throw error;
    throw refusal("The file has changed or moved since you chose it. Choose it again.");
  });
}

function isReadable(file: File): Promise<boolean> {
  return file
    .slice(0, 1)
    .text()
    .then(
      () => true,
      () => false,
    );
}
