import type { Header } from "./header.js";

export interface TableRow {
  line: number;
  cells: string[];
  /** The cells that a workbook holds as numbers, whose decimal mark is not in doubt. */
  numberCells?: number[];
}

/** A CSV file or a workbook's sheet, as cells of text. */
export interface Table {
  header: Header;
  /** The rows from the header on, a few milliseconds' work at a time, with the share of the file that is read. */
  batches: AsyncIterable<{ rows: TableRow[]; fraction: number }>;
  /** In a workbook: this sheet's name. */
  sheet?: string;
  /** A doubt about the whole file. */
  warning?: string;
}
