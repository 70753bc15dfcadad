import type { Product } from "../product.js";
import { isAmbiguous, markShownBy, parseAmount } from "./amounts.js";
import { describeColumns, doubtAboutStock, type ImportColumns } from "./columns.js";
import type { Texts } from "./formats/format.js";
import { Translator } from "./formats/translator.js";
import type { Header } from "./header.js";
import { whyNoProduct } from "./non-products.js";
import type { Field, FormatName, ImportOptions } from "./options.js";
import { isBlank, RowShape } from "./row-shape.js";
import { quoted, SkippedRows } from "./skipped.js";
import type { Table, TableRow } from "./table.js";
import { BadCell, type Notation, readValue } from "./values.js";
import { Warnings } from "./warnings.js";

/** The fields that the row sets, checked and as they are stored. */
export interface Row extends Partial<Product> {
  sku: string;
  line: number;
  /** The file says that there is stock, but not how much. */
  isAvailable?: true;
}

/** How a file was understood. */
export interface Layout {
  /** The platform whose export it is, or `plain`. */
  format: FormatName;
  /** For a workbook: the sheet that was read. */
  sheet?: string;
  columns: ImportColumns;
}

export interface Sheet {
  layout: Layout;
  fields: Field[];
  rows: Map<string, Row>;
  skipped: SkippedRows;
  warnings: Warnings;
}

/** A row that holds a product, before its text is read as values. */
interface ProductRow extends TableRow {
  texts: Texts;
  isAvailable: boolean;
}

const ROWS_PER_TURN = 1_000;
const OF_A_WORKBOOK: Notation = { stated: ".", shown: new Set() };

/** Takes a table's rows, and sorts them into products and skipped rows. */
export class SheetBuilder {
  readonly sheet: Sheet;
  private readonly header: Header;
  private readonly shape: RowShape;
  private readonly notation: Notation;
  private readonly translator: Translator | undefined;
  /** Rows that wait for another, as a variant does for its parent. */
  private readonly postponed: TableRow[] = [];
  /** Rows whose numbers only the rest of the file can explain. */
  private readonly doubts: ProductRow[] = [];

  constructor({ header, sheet, warning }: Table, options: ImportOptions) {
    const { format, delimiter } = header;
    const warnings = new Warnings();
    if (warning) warnings.add(1, warning);
    this.header = header;
    this.shape = new RowShape(header, options.columns);
    this.translator = format && new Translator(format, header, warnings);
    // Shops write a point. A spreadsheet that prefers the comma would also have changed the delimiter.
    const assumed = format && delimiter === "," ? "." : undefined;
    this.notation = { stated: options.decimal, shown: new Set(), assumed };
    this.sheet = {
      layout: {
        format: format?.name ?? "plain",
        ...(sheet === undefined ? {} : { sheet }),
        columns: describeColumns(header.cells, header.columns, this.translator?.consulted),
      },
      fields: Object.keys(header.columns) as Field[],
      rows: new Map(),
      skipped: new SkippedRows(),
      warnings,
    };
    const doubt = doubtAboutStock(this.sheet.layout.columns, options.columns);
    if (doubt) warnings.add(header.line, doubt);
  }

  add(row: TableRow): void {
    if (!row.cells.every(isBlank) && !this.shape.isHeader(row)) this.sort(row, false);
  }

  /** Call once every row is in. It pauses now and then, so that other work can run. */
  *finish(): Generator<void> {
    for (const [index, row] of this.postponed.entries()) {
      this.sort(row, true);
      if (index % ROWS_PER_TURN === 0) yield;
    }
    for (const [index, row] of this.doubts.entries()) {
      this.read(row);
      if (index % ROWS_PER_TURN === 0) yield;
    }
  }

  private sort(tableRow: TableRow, isLate: boolean): void {
    const { line, cells, numberCells } = tableRow;
    const { columns } = this.header;
    const row: ProductRow = { line, cells, numberCells, texts: {}, isAvailable: false };
    for (const field of this.sheet.fields) row.texts[field] = cells[columns[field] as number] ?? "";

    // A row whose cells have slipped is left to fail: what seems its status may be something else.
    if (this.translator && !this.shape.whyMisfit(cells)) {
      const [verdict, { product, isAvailable }] = this.translator.translate(row.texts, cells, line, isLate);
      if (verdict === "later") this.postponed.push(tableRow);
      else if (verdict) this.sheet.skipped.passOver(line, verdict.skip);
      if (verdict) return;
      Object.assign(row, { texts: product, isAvailable });
    }
    const reason = whyNoProduct(row.texts, cells);
    if (reason) this.sheet.skipped.passOver(line, reason);
    else if (this.hasDoubtfulNumber(row) || this.shape.splitNumber(cells)) this.doubts.push(row);
    else if (this.read(row)) this.shape.accept(cells);
  }

  /** Also notes the decimal mark that the row's other numbers show. */
  private hasDoubtfulNumber(row: ProductRow): boolean {
    let isDoubtful = false;
    for (const field of ["price", "stock"] as const) {
      const notation = this.notationOf(row, field);
      if (notation.stated) continue;
      const amount = parseAmount(row.texts[field]?.trim() ?? "");
      const mark = markShownBy(amount);
      if (mark) notation.shown.add(mark);
      isDoubtful ||= isAmbiguous(amount);
    }
    return isDoubtful;
  }

  private notationOf({ numberCells }: ProductRow, field: Field): Notation {
    return numberCells?.includes(this.header.columns[field] as number) ? OF_A_WORKBOOK : this.notation;
  }

  private read(row: ProductRow): boolean {
    const { line, cells, texts } = row;
    const { fields, skipped, warnings } = this.sheet;
    const misfit = this.shape.whyMisfit(cells);
    if (misfit) {
      skipped.refuse({ line, message: misfit });
      return false;
    }
    const mend = this.translator && ((message: string) => warnings.add(line, message));
    const values: Record<string, unknown> = row.isAvailable ? { line, isAvailable: true } : { line };
    for (const field of fields) {
      const text = texts[field];
      if (text === undefined) continue;
      const value = readValue(field, text, this.notationOf(row, field), mend);
      if (value instanceof BadCell) {
        const column = this.header.cells[this.header.columns[field] as number];
        skipped.refuse({ line, column, message: value.message });
        return false;
      }
      values[field] = value;
    }
    this.keepLast(values as unknown as Row);
    return true;
  }

  private keepLast(row: Row): void {
    const { rows, skipped } = this.sheet;
    const twin = rows.get(row.sku);
    if (!twin || twin.line < row.line) rows.set(row.sku, row);
    if (!twin) return;
    skipped.passOver(
      Math.min(row.line, twin.line),
      `Skipped: line ${Math.max(row.line, twin.line)} has the same SKU, ${quoted(row.sku)}, and wins.`,
    );
  }
}

/** The product as the row leaves it. Without `stored`, the row must have a name and a price. */
export function applyRow(row: Row, stored: Product | undefined): Product {
  const pick = <Name extends Field>(field: Name, blank?: Product[Name]) =>
    (row[field] !== undefined ? row[field] : stored ? stored[field] : blank) as Product[Name];
  const stock = pick("stock", null);
  return {
    sku: row.sku,
    name: pick("name"),
    price: pick("price"),
    category: pick("category", null),
    tags: pick("tags", []),
    description: pick("description", null),
    // "In stock" agrees with any count but 0.
    stock: row.isAvailable && stock === 0 ? null : stock,
  };
}
