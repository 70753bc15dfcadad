import { parseAmount } from "./amounts.js";
import { candidates, simplify } from "./columns.js";
import type { Header } from "./header.js";
import { FIELDS, type Field, type ImportOptions } from "./options.js";
import { quoted, unreadable } from "./skipped.js";
import type { TableRow } from "./table.js";

/** Tells whether a row's cells stand under the right headers. */
export class RowShape {
  /** Lengths, beyond the header's, that rows have through empty cells at their end. */
  private readonly paddedWidths = new Set<number>();

  constructor(
    private readonly header: Header,
    private readonly named: ImportOptions["columns"],
  ) {}

  /** Learns from a row that was read without doubt. */
  accept(cells: string[]): void {
    if (cells.length > this.header.cells.length) this.paddedWidths.add(cells.length);
  }

  whyMisfit(cells: string[]): string | undefined {
    const { cells: headers, delimiter } = this.header;
    if (delimiter === undefined) return undefined;
    const advice = () => `Put a value that holds ${quoted(delimiter)} in quotes.`;
    if (this.swallowsRow(cells, delimiter)) {
      return "The name seems to hold the next row too. Look for a quote that is not closed.";
    }
    const split = this.splitNumber(cells);
    if (split) return `The number ${quoted(split)} seems to be split over two cells. ${advice()}`;
    if (!cells.slice(headers.length).every(isBlank)) {
      return `The row has ${cells.length} cells, and the header has ${headers.length}. ${advice()}`;
    }
    return undefined;
  }

  /** An unquoted `4,75` would read as 4, and move the cells after it. The row's shape gives it away. */
  splitNumber(cells: string[]): string | undefined {
    const { cells: headers, columns, delimiter } = this.header;
    if (delimiter !== ",") return undefined;
    const isTooWide = cells.length > headers.length && !this.paddedWidths.has(cells.length);
    const overflows = cells.some((cell, at) => cell && !headers[at] && at > (columns.sku as number));
    if (!isTooWide && !overflows) return undefined;
    for (const at of [columns.price, columns.stock]) {
      const joined = at !== undefined && /^\d/.test(cells[at + 1] ?? "") && `${cells[at]},${cells[at + 1]}`;
      if (joined && parseAmount(joined)) return joined;
    }
    return undefined;
  }

  /** Printed lists and joined files repeat it. With its columns moved, the rows below it would be misread. */
  isHeader({ line, cells }: TableRow): boolean {
    const { columns, cells: headers, format } = this.header;
    if (line === this.header.line) return true;
    const isRepeated = (at: number) => simplify(cells[at] ?? "") === simplify(headers[at] as string);
    const hasDigit = (text: string[]) =>
      /\d/.test(`${text[columns.price ?? -1]}${text[columns.stock ?? -1]}`);
    if (hasDigit(cells) && !hasDigit(headers)) return false;
    if (Object.values(columns).every(isRepeated)) return true;
    const skuHeader = headers[columns.sku as number]?.toLowerCase();
    if (hasDigit(cells) || !cells.some((cell) => cell.toLowerCase() === skuHeader)) return false;
    const found = candidates(cells, format, this.named);
    if (!found.has("sku") || found.size < 2) return false;
    if (Object.entries(columns).every(([field, at]) => found.get(field as Field)?.[0] === at)) return true;
    throw unreadable(
      line,
      `This is a second header, with other columns than that on line ${this.header.line}. Import each part as a file of its own.`,
    );
  }

  /** `A,"Flour,5` and then `B,Pizza 12",6` is sound CSV, but one product short. An export's own names may look so. */
  private swallowsRow(cells: string[], delimiter: string): boolean {
    const { cells: headers, columns } = this.header;
    const name = cells[columns.name ?? -1] ?? "";
    return (
      /[\r\n]/.test(name) &&
      name.split(delimiter).length >= headers.length &&
      headers.join() !== FIELDS.join()
    );
  }
}

export function isBlank(cell: string): boolean {
  return cell.trim() === "";
}
