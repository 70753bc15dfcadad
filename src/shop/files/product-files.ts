import { Readable } from "node:stream";
import { CorralError } from "../../support/errors.js";
import type { BulkWriter } from "./bulk-writer.js";
import { exportCatalog } from "./export.js";
import { checkOptions, type ImportOptions } from "./options.js";
import { readSheet } from "./reader.js";
import type { Sheet } from "./sheet.js";
import type { LineError } from "./skipped.js";
import { type Counts, SheetStore } from "./store.js";
import type { FileSource } from "./text.js";

/** Each holds its file in memory, and one of the pool's ten connections. */
export const MAX_IMPORTS_AT_ONCE = 4;

/** The four counts add up to the file's data rows. */
export interface ImportResult extends Counts {
  /** Bad rows, notes, totals, and rows that a later one with the same SKU replaced. */
  skipped: number;
  /** Why rows were skipped, for up to 1,000 of them. */
  errors: LineError[];
}

/** The catalog, from and to CSV. */
export class ProductFiles {
  private underWay = 0;

  constructor(private readonly database: BulkWriter) {}

  /** Creates and updates products in one transaction. IMPORT_REJECTED has the lines in `facts.errors`. */
  async import(source: FileSource, options: ImportOptions = {}): Promise<ImportResult> {
    checkOptions(options);
    if (this.underWay >= MAX_IMPORTS_AT_ONCE) {
      throw new CorralError("BUSY", `${MAX_IMPORTS_AT_ONCE} imports are under way. Try again shortly.`);
    }
    this.underWay++;
    try {
      const sheet = await readSheet(source, options);
      if (!options.skipInvalid) sheet.skipped.rejectIfAnyBad();
      const counts = await this.store(sheet, options);
      return { ...counts, ...sheet.skipped.summary() };
    } finally {
      this.underWay--;
    }
  }

  /** Every product in SKU order, as UTF-8 bytes that import back unchanged. */
  export(): Readable {
    return Readable.from(exportCatalog(this.database), { objectMode: false });
  }

  private store(sheet: Sheet, options: ImportOptions): Promise<Counts> {
    if (options.dryRun) return new SheetStore(sheet, this.database).run(options);
    return this.database.write((tx, write) => new SheetStore(sheet, tx, write).run(options));
  }
}
