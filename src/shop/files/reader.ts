import { setImmediate as nextTurn } from "node:timers/promises";
import { invalidInput } from "../../support/errors.js";
import { readCsv } from "./csv.js";
import type { ImportOptions } from "./options.js";
import { type Sheet, SheetBuilder } from "./sheet.js";
import { type FileSource, receive } from "./text.js";
import { isWorkbook, readWorkbook } from "./workbook.js";

/** Turns a file into checked rows, without the database. */
export async function readSheet(source: FileSource, options: ImportOptions): Promise<Sheet> {
  const bytes = await receive(source);
  if (options.sheet !== undefined && !isWorkbook(bytes)) {
    throw invalidInput("sheet", "is for an .xlsx workbook, and this file is none");
  }
  const table = await (isWorkbook(bytes) ? readWorkbook : readCsv)(bytes, options);

  const builder = new SheetBuilder(table, options);
  for await (const { rows, fraction } of table.batches) {
    options.signal?.throwIfAborted();
    for (const row of rows) builder.add(row);
    options.onProgress?.({ phase: "reading", fraction });
  }
  for (const _ of builder.finish()) await nextTurn();
  return builder.sheet;
}
