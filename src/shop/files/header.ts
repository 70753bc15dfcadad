import { setImmediate as nextTurn } from "node:timers/promises";
import { parse } from "csv-parse/sync";
import { parseAmount } from "./amounts.js";
import { type Columns, candidates, chooseColumns, listOf } from "./columns.js";
import { DELIMITERS, type ImportOptions } from "./options.js";
import { SYNTAX } from "./records.js";
import { unreadable } from "./skipped.js";

const MAX_TITLE_LINES = 100;

export interface Header {
  line: number;
  /** Where the row begins in the text. */
  offset: number;
  delimiter: string;
  cells: string[];
  columns: Columns;
}

/** Finds the first line that, split by one of the delimiters, names a SKU column and one more. */
export async function findHeader(text: string, options: ImportOptions): Promise<Header> {
  const offsets = [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
  const stated = options.delimiter ?? /^"?sep=([^\r\n"])/i.exec(text)?.[1];
  let nearest = { line: 1, cells: [] as string[], fields: 0 };

  for (const [above, offset] of offsets.slice(0, MAX_TITLE_LINES + 1).entries()) {
    const line = above + 1;
    for (const delimiter of stated ? [stated] : DELIMITERS) {
      const cells = recordAt(text, offset, delimiter);
      const found = candidates(cells, options.columns);
      if (found.has("sku") && found.size > 1) {
        const header = {
          line,
          offset,
          delimiter,
          cells,
          columns: chooseColumns(cells, line, options.columns),
        };
        checkTitles(text, offsets.slice(0, above), header);
        return header;
      }
      const filled = cells.filter(Boolean);
      if ((found.size - nearest.fields || filled.length - nearest.cells.length) > 0) {
        nearest = { line, cells: filled, fields: found.size };
      }
    }
    await nextTurn();
  }

  const { line, cells } = nearest;
  if (text.trim() === "")
    throw unreadable(1, "The file is empty. It needs a header row, such as sku,name,price.");
  if (options.columns?.sku && cells.length > 1) chooseColumns(cells, line, options.columns);
  throw unreadable(
    line,
    "No header row names a SKU column and one more, such as sku,name,price. Add one, check the delimiter, " +
      `or name the columns with sku=, name= and price=. ${listOf(cells)}`,
  );
}

/** Each line is parsed apart from those above it, since a title need not be sound CSV. */
function recordAt(text: string, offset: number, delimiter: string): string[] {
  try {
    const [cells = []] = parse(text.slice(offset), { ...SYNTAX, delimiter, to: 1 });
    return cells.map((cell) => cell.trim());
  } catch {
    return [];
  }
}

/** Sorting a sheet can move its header down among the products. Those above it are not titles. */
function checkTitles(text: string, offsets: number[], { delimiter, columns, line }: Header): void {
  for (const [above, offset] of offsets.entries()) {
    const cells = recordAt(text, offset, delimiter);
    const filled = (at: number | undefined) => at === undefined || cells[at];
    if (filled(columns.sku) && filled(columns.name) && parseAmount(cells[columns.price ?? -1] ?? "")) {
      throw unreadable(
        above + 1,
        `This looks like a product, but the header is below it, on line ${line}. Move the header up.`,
      );
    }
  }
}
