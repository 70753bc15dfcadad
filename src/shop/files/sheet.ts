import type { Product } from "../product.js";
import { isAmbiguous, markShownBy, parseAmount } from "./amounts.js";
import { describeAside } from "./asides.js";
import { candidates, handleColumn, simplify } from "./columns.js";
import type { Header } from "./header.js";
import { FIELDS, type Field, type ImportOptions } from "./options.js";
import type { CsvRecord } from "./records.js";
import { quoted, SkippedRows, unreadable } from "./skipped.js";
import { BadCell, type Notation, readValue } from "./values.js";

/** The fields that the file has, checked and as they are stored. */
export type Row = Partial<Product> & { sku: string; line: number };

export interface Sheet {
  fields: Field[];
  rows: Map<string, Row>;
  skipped: SkippedRows;
}

/** What Shopify writes on the first row of a product only. */
const SHARED_BY_VARIANTS = ["name", "category", "tags", "description"] as const;

/** Takes the records from the header row on, and sorts them into rows and skipped rows. */
export class SheetBuilder {
  readonly sheet: Sheet;
  private readonly notation: Notation;
  private readonly handleAt: number | undefined;
  private firstVariant: string[] = [];
  /** Records that only the rest of the file can explain. */
  private readonly doubts: CsvRecord[] = [];
  /** Lengths, beyond the header's, that rows have through empty cells at their end. */
  private readonly paddedWidths = new Set<number>();

  constructor(
    private readonly header: Header,
    private readonly options: ImportOptions,
  ) {
    this.sheet = {
      fields: Object.keys(header.columns) as Field[],
      rows: new Map(),
      skipped: new SkippedRows(),
    };
    this.notation = { stated: options.decimal, shown: new Set() };
    this.handleAt = handleColumn(header.cells);
  }

  add(record: CsvRecord): void {
    const { line, cells } = record;
    const { columns } = this.header;
    if (cells.every(isBlank) || this.isHeader(record)) return;
    const aside = describeAside(cells, columns);
    if (aside) {
      this.sheet.skipped.passOver(line, aside);
      return;
    }
    this.fillInVariant(cells);

    const amounts = [columns.price, columns.stock].map((at) => parseAmount(cells[at ?? -1]?.trim() ?? ""));
    for (const mark of amounts.map(markShownBy)) if (mark) this.notation.shown.add(mark);
    if (this.splitNumber(cells) || (!this.notation.stated && amounts.some(isAmbiguous)))
      this.doubts.push(record);
    else if (this.read(record) && cells.length > this.header.cells.length)
      this.paddedWidths.add(cells.length);
  }

  /** Call once every record is in. False when no doubt is left. */
  settleDoubts(count: number): boolean {
    for (const record of this.doubts.splice(-count)) this.read(record);
    return this.doubts.length > 0;
  }

  private read({ line, cells }: CsvRecord): boolean {
    const { fields, rows, skipped } = this.sheet;
    const misfit = this.describeMisfit(cells);
    if (misfit) {
      skipped.refuse({ line, message: misfit });
      return false;
    }
    const values: Record<string, unknown> = { line };
    for (const field of fields) {
      const at = this.header.columns[field] as number;
      const value = readValue(field, cells[at] ?? "", this.notation);
      if (value instanceof BadCell) {
        skipped.refuse({ line, column: this.header.cells[at], message: value.message });
        return false;
      }
      values[field] = value;
    }

    const row = values as Row;
    const twin = rows.get(row.sku);
    if (!twin || twin.line < line) rows.set(row.sku, row);
    if (twin) {
      const later = Math.max(line, twin.line);
      skipped.passOver(
        Math.min(line, twin.line),
        `Skipped: line ${later} has the same SKU, ${quoted(row.sku)}, and wins.`,
      );
    }
    return true;
  }

  private describeMisfit(cells: string[]): string | undefined {
    const { cells: headers, delimiter } = this.header;
    const advice = `Put a value that holds ${quoted(delimiter)} in quotes.`;
    if (this.swallowsRow(cells))
      return "The name seems to hold the next row too. Look for a quote that is not closed.";
    const split = this.splitNumber(cells);
    if (split) return `The number ${quoted(split)} seems to be split over two cells. ${advice}`;
    if (!cells.slice(headers.length).every(isBlank)) {
      return `The row has ${cells.length} cells, and the header has ${headers.length}. ${advice}`;
    }
    return undefined;
  }

  /** `A,"Flour,5` and then `B,Pizza 12",6` is sound CSV, but one product short. An export's own names may look so. */
  private swallowsRow(cells: string[]): boolean {
    const { cells: headers, columns, delimiter } = this.header;
    const name = cells[columns.name ?? -1] ?? "";
    return (
      /[\r\n]/.test(name) &&
      name.split(delimiter).length >= headers.length &&
      headers.join() !== FIELDS.join()
    );
  }

  /** An unquoted `4,75` would read as 4, and move the cells after it. The row's shape gives it away. */
  private splitNumber(cells: string[]): string | undefined {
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
  private isHeader({ line, cells }: CsvRecord): boolean {
    const { columns, cells: headers } = this.header;
    const isRepeated = (at: number) => simplify(cells[at] ?? "") === simplify(headers[at] as string);
    if (Object.values(columns).every(isRepeated)) return true;
    if (/\d/.test(`${cells[columns.price ?? -1]}${cells[columns.stock ?? -1]}`)) return false;
    const skuHeader = headers[columns.sku as number]?.toLowerCase();
    if (!cells.some((cell) => cell.toLowerCase() === skuHeader)) return false;
    const found = candidates(cells, this.options.columns);
    if (!found.has("sku") || found.size < 2) return false;
    if (this.sheet.fields.every((field) => found.get(field)?.[0] === columns[field])) return true;
    throw unreadable(
      line,
      `This is a second header, with other columns than that on line ${this.header.line}. Import each part as a file of its own.`,
    );
  }

  private fillInVariant(cells: string[]): void {
    const { handleAt, firstVariant } = this;
    const { columns } = this.header;
    if (handleAt === undefined || columns.name === undefined) return;
    if (cells[columns.name]) this.firstVariant = cells;
    else if (cells[handleAt] && cells[handleAt] === firstVariant[handleAt]) {
      for (const at of SHARED_BY_VARIANTS.map((field) => columns[field])) {
        if (at !== undefined) cells[at] ||= firstVariant[at] ?? "";
      }
    }
  }
}

function isBlank(cell: string): boolean {
  return cell.trim() === "";
}
