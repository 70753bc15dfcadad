import { setImmediate as nextTurn } from "node:timers/promises";
import { parseAmount } from "./amounts.js";
import { type Columns, candidates, chooseColumns, listOf } from "./columns.js";
import type { Format } from "./formats/format.js";
import { formatOf } from "./formats/index.js";
import type { ImportOptions } from "./options.js";
import { unreadable } from "./skipped.js";

/** The header, and up to 100 lines of titles above it. */
export const MAX_HEADER_LINE = 101;

export interface Header {
  line: number;
  /** Undefined in a workbook. */
  delimiter: string | undefined;
  cells: string[];
  columns: Columns;
  format: Format | undefined;
}

/** The first lines of a file. */
export interface Top {
  lines: number;
  /** Those that may split the lines. */
  delimiters: readonly (string | undefined)[];
  cellsOf(line: number, delimiter: string | undefined): string[];
}

/** Whether the cells name a SKU column and one more. */
export function isHeaderRow(cells: string[], { format, columns }: ImportOptions): boolean {
  const found = candidates(cells, formatOf(cells, format), columns);
  return found.has("sku") && found.size > 1;
}

/** Finds the first line that is a header row when split by one of the delimiters. */
export async function findHeader(top: Top, options: ImportOptions): Promise<Header> {
  const named = options.columns;
  let nearest = { line: 1, cells: [] as string[], fields: [] as string[] };
  for (let line = 1; line <= Math.min(top.lines, MAX_HEADER_LINE); line++) {
    for (const delimiter of top.delimiters) {
      const cells = top.cellsOf(line, delimiter);
      const format = formatOf(cells, options.format);
      if (isHeaderRow(cells, options)) {
        const header = { line, delimiter, cells, format, columns: chooseColumns(cells, line, format, named) };
        checkTitles(top, header);
        return header;
      }
      const [fields, filled] = [[...candidates(cells, format, named).keys()], cells.filter(Boolean)];
      if ((fields.length - nearest.fields.length || filled.length - nearest.cells.length) > 0) {
        nearest = { line, cells: filled, fields };
      }
    }
    await nextTurn();
  }

  const { line, cells, fields } = nearest;
  if (top.lines === 0)
    throw unreadable(1, "The file is empty. It needs a header row, such as sku,name,price.");
  if (named?.sku && cells.length > 1) chooseColumns(cells, line, formatOf(cells, options.format), named);
  const fault = fields.includes("sku")
    ? "The file would change nothing: besides the SKU, no column was understood. Check the delimiter, " +
      "or name the columns with name=, price= or stock=."
    : "No header row names a SKU column and one more, such as sku,name,price. Add one, check the delimiter, " +
      "or name the columns with sku=, name= and price=.";
  throw unreadable(line, `${fault} ${listOf(cells)}`, { headers: cells });
}

/** Sorting a sheet can move its header down among the products. Those above it are not titles. */
function checkTitles(top: Top, { delimiter, columns, line }: Header): void {
  for (let above = 1; above < line; above++) {
    const cells = top.cellsOf(above, delimiter);
    const filled = (at: number | undefined) => at === undefined || cells[at];
    if (filled(columns.sku) && filled(columns.name) && parseAmount(cells[columns.price ?? -1] ?? "")) {
      throw unreadable(
        above,
        `This looks like a product, but the header is below it, on line ${line}. Move the header up.`,
      );
    }
  }
}
