import { Readable } from "node:stream";
import { CorralError } from "../../support/errors.js";
import type { BulkWriter } from "./bulk-writer.js";
import { exportCatalog } from "./export.js";
import { checkOptions, type ImportOptions } from "./options.js";
import { type SampleRow, sampleOf } from "./preview.js";
import { readSheet } from "./reader.js";
import type { Layout, Sheet } from "./sheet.js";
import type { LineError } from "./skipped.js";
import { type Counts, SheetStore } from "./store.js";
import type { FileSource } from "./text.js";
import type { ImportWarning } from "./warnings.js";

/** Each holds its file in memory, and one of the pool's ten connections. */
export const MAX_IMPORTS_AT_ONCE = 4;

/** The four counts add up to the file's data rows. */
export interface ImportResult extends Counts, Layout {
  /** Bad rows, notes, totals, drafts, parents, and rows that a later one with the same SKU replaced. */
  skipped: number;
  /** Why rows were skipped, for up to 1,000 of them. */
  errors: LineError[];
  /** What was imported, but perhaps not as you meant it. */
  warnings: ImportWarning[];
  /** Of a dry run: the file's first 20 products, as they are and as they would be stored. */
  sample?: SampleRow[];
  /** Of a dry run. Pass it to the import, which then makes exactly these changes or none. */
  previewToken?: string;
}

/** The catalog, from CSV and .xlsx files, and to CSV. */
export class ProductFiles {
  private underWay = 0;

  /** @internal */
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
      if (!options.skipInvalid) sheet.skipped.rejectIfAnyBad(sheet.layout);
      const { previewToken, ...counts } = await this.store(sheet, options);
      const preview = options.dryRun && { sample: await sampleOf(sheet, this.database), previewToken };
      return {
        ...counts,
        ...sheet.skipped.summary(),
        ...sheet.layout,
        warnings: sheet.warnings.list(),
        ...preview,
      };
    } finally {
      this.underWay--;
    }
  }

  /** Every product in SKU order, as UTF-8 bytes that import back unchanged. */
  export(): Readable {
    return Readable.from(exportCatalog(this.database), { objectMode: false });
  }

  private store(sheet: Sheet, options: ImportOptions): ReturnType<SheetStore["run"]> {
    if (options.dryRun) return new SheetStore(sheet, options, this.database).run();
    return this.database.write((tx, write) => new SheetStore(sheet, options, tx, write).run());
  }
}
