import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Queryable } from "../../postgres/database.js";
import { CorralError } from "../../support/errors.js";
import { selectProducts } from "../catalog/queries.js";
import type { Product } from "../product.js";
import type { Field } from "./options.js";
import { applyRow, type Row, type Sheet } from "./sheet.js";

const SAMPLE_ROWS = 20;

/** One row of a dry run. */
export interface SampleRow {
  /** Where the row begins in the file. */
  line: number;
  /** What the import would do to the product. */
  outcome: "created" | "updated" | "unchanged";
  /** The product as it is now. Null if it is new. */
  before: Product | null;
  /** The product as it would be stored. */
  after: Product;
}

/** The file's first products, old beside new. */
export async function sampleOf({ rows }: Sheet, database: Queryable): Promise<SampleRow[]> {
  const first: Row[] = [...rows.values()].sort((a, b) => a.line - b.line).slice(0, SAMPLE_ROWS);
  const stored = await selectProducts(
    database,
    first.map(({ sku }) => sku),
  );
  return first.flatMap((row): SampleRow | [] => {
    const before = stored.get(row.sku);
    const after = applyRow(row, before);
    if (before) {
      return {
        line: row.line,
        outcome: isDeepStrictEqual(before, after) ? "unchanged" : "updated",
        before,
        after,
      };
    }
    return after.name && after.price ? { line: row.line, outcome: "created", before: null, after } : [];
  });
}

/** Sums up what an import changes, from what to what. Two runs agree only if they make the same changes. */
export class ChangeDigest {
  private readonly hash = createHash("sha256");

  constructor(private readonly fields: Field[]) {}

  add(before: Product | undefined, after: Product): void {
    // A field that stays is left out, so that an order does not spoil the preview of new prices.
    const changed = this.fields.filter((field) => !isDeepStrictEqual(before?.[field], after[field]));
    this.hash.update(
      JSON.stringify([after.sku, changed.map((field) => [field, before?.[field], after[field]])]),
    );
  }

  token(): string {
    return this.hash.digest("base64url").slice(0, 22);
  }
}

export function stalePreview(): CorralError {
  return new CorralError(
    "PRECONDITION_FAILED",
    "the import would no longer do what its dry run showed: the catalog, the file or an option has changed. " +
      "Nothing was written. Make a new dry run.",
  );
}
