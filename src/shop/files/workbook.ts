import { setImmediate as nextTurn } from "node:timers/promises";
import { findHeader, isHeaderRow, MAX_HEADER_LINE } from "./header.js";
import type { ImportOptions } from "./options.js";
import { quoted, unreadable } from "./skipped.js";
import type { Table, TableRow } from "./table.js";
import { unpackWorkbook, type Worksheet } from "./workbook-thread.js";

const BATCH_ROWS = 200;

/** An .xlsx file is a ZIP archive. */
export function isWorkbook(bytes: Buffer): boolean {
  return bytes.toString("latin1", 0, 4) === "PK\x03\x04";
}

/** The workbook's sheet of products, with the text that the CSV of that sheet would have. */
export async function readWorkbook(bytes: Buffer, options: ImportOptions): Promise<Table> {
  const { name, rows } = chooseSheet(await unpackWorkbook(bytes, options.signal), options);
  const isEmpty = rows.every(({ cells }) => cells.every((cell) => cell === ""));
  const cellsOf = (line: number) => trimmed(rows[line - 1] as TableRow);
  const header = await findHeader(
    { lines: isEmpty ? 0 : rows.length, delimiters: [undefined], cellsOf },
    options,
  );

  async function* batches() {
    for (let start = header.line - 1; start < rows.length; start += BATCH_ROWS) {
      await nextTurn();
      yield {
        rows: rows.slice(start, start + BATCH_ROWS),
        fraction: Math.min(1, (start + BATCH_ROWS) / rows.length),
      };
    }
  }
  return { header, batches: batches(), sheet: name };
}

function chooseSheet(sheets: Worksheet[], options: ImportOptions): Worksheet {
  const wanted = options.sheet;
  const refuse = (fault: string, choices: Worksheet[]) => {
    const names = choices.map(({ name }) => name);
    return unreadable(1, `${fault}: ${names.map(quoted).join(", ")}. Name one with sheet=.`, {
      sheets: names,
    });
  };
  if (wanted !== undefined) {
    const named = sheets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
    if (!named) throw refuse(`No sheet is named ${quoted(wanted)}. The workbook has`, sheets);
    return named;
  }
  const shown = sheets.filter(({ isHidden }) => !isHidden);
  const fits = shown.filter(({ rows }) =>
    rows.slice(0, MAX_HEADER_LINE).some((row) => isHeaderRow(trimmed(row), options)),
  );
  if (fits.length > 1) throw refuse("Several sheets hold products", fits);
  // With none, the longest sheet is the one whose headers the error should list.
  const chosen = fits[0] ?? shown.sort((a, b) => b.rows.length - a.rows.length)[0];
  if (!chosen) throw refuse("Every sheet is hidden", sheets);
  return chosen;
}

function trimmed({ cells }: TableRow): string[] {
  return cells.map((cell) => cell.trim());
}
