import { setImmediate as nextTurn } from "node:timers/promises";
import { findHeader } from "./header.js";
import type { ImportOptions } from "./options.js";
import { readRecords } from "./records.js";
import { type Sheet, SheetBuilder } from "./sheet.js";
import { decode, type FileSource, receive } from "./text.js";

/** About 64 kB, in which the header row must end. */
const HEAD_PIECES = 8;

/** Turns a file into checked rows, without the database. */
export async function readSheet(source: FileSource, options: ImportOptions): Promise<Sheet> {
  const pieces = await decode(await receive(source), options.charset);
  const head = pieces.splice(0, HEAD_PIECES).join("");
  const header = await findHeader(head, options);
  pieces.unshift(head.slice(header.offset));

  const builder = new SheetBuilder(header, options);
  let piecesRead = 0;
  for await (const records of readRecords(pieces, header.delimiter, header.line)) {
    options.signal?.throwIfAborted();
    for (const record of records) builder.add(record);
    options.onProgress?.({ phase: "reading", fraction: piecesRead++ / pieces.length });
  }
  while (builder.settleDoubts(1_000)) await nextTurn();
  return builder.sheet;
}
