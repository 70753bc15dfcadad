import type { Queryable } from "../../postgres/database.js";
import { toUnits } from "../price.js";
import { categoryKey, type Product, toProduct } from "../product.js";
import type { BulkWrite } from "./bulk-writer.js";
import type { ImportOptions } from "./options.js";
import { ChangeDigest, stalePreview } from "./preview.js";
import { applyRow, type Row, type Sheet } from "./sheet.js";
import { quoted } from "./skipped.js";

const CHUNK_ROWS = 1_000;
const CHUNK_CHARACTERS = 1_000_000;
const GIVEN = "json_populate_recordset(NULL::corral_products, $1::text::json)";

export interface Counts {
  /** Rows whose SKU was new. */
  created: number;
  /** Rows that changed a product. */
  updated: number;
  /** Rows whose product was as the file has it already. */
  unchanged: number;
}

/** Of `before`, only the file's fields and the price are read. It is undefined for a new product. */
interface Change {
  row: Row;
  before: Product | undefined;
  after: Product;
}

/** Compares a sheet with the catalog, a chunk at a time. Given `write`, it also writes what differs. */
export class SheetStore {
  private readonly counts: Counts = { created: 0, updated: 0, unchanged: 0 };
  /** The table's columns that the file sets. */
  private readonly columns: string[];
  private readonly digest: ChangeDigest | undefined;

  constructor(
    private readonly sheet: Sheet,
    private readonly options: ImportOptions,
    private readonly database: Queryable,
    private readonly write?: BulkWrite,
  ) {
    this.columns = sheet.fields.flatMap((field) => (field === "category" ? [field, "category_key"] : field));
    if (options.dryRun || options.previewToken !== undefined) this.digest = new ChangeDigest(sheet.fields);
  }

  async run(): Promise<Counts & { previewToken: string | undefined }> {
    const { skipInvalid, signal, onProgress, previewToken: expected } = this.options;
    const { rows, skipped, layout } = this.sheet;
    let done = 0;
    for (const chunk of chunksInSkuOrder(rows)) {
      // Goes round again only for products that another writer created meanwhile.
      for (let left = chunk; left.length > 0; ) left = await this.apply(left);
      done += chunk.length;
      onProgress?.({ phase: "writing", fraction: done / rows.size });
      signal?.throwIfAborted();
    }
    const previewToken = this.digest?.token();
    if (expected !== undefined && expected !== previewToken) throw stalePreview();
    if (!skipInvalid) skipped.rejectIfAnyBad(layout);
    // Even if nothing changed: whoever set these values first may not have reached the cache yet.
    if (rows.size > 0) this.write?.effects.catalogChanged();
    return { ...this.counts, previewToken };
  }

  /** Gives the rows that were new, and whose SKU has been taken since. */
  private async apply(rows: Row[]): Promise<Row[]> {
    // Without a lock, so that orders never wait for a product that the file leaves as it is.
    let changes = await this.compare(rows, "");
    const updates = changes.filter(({ before }) => before);
    if (this.write && updates.length > 0) {
      // An order may have come between the look and the lock.
      const locked = await this.compare(rowsOf(updates), "FOR UPDATE");
      const byRow = new Map(locked.map((change) => [change.row, change]));
      changes = changes.flatMap((change) => (change.before ? (byRow.get(change.row) ?? []) : change));
    }

    if (this.write)
      await this.update(
        changes.filter(({ before }) => before),
        this.write,
      );
    const taken = this.write ? await this.insert(changes.filter(({ before }) => !before)) : new Set<Change>();
    for (const change of changes) if (!taken.has(change)) this.record(change);
    return rowsOf([...taken]);
  }

  /** The rows that differ from the catalog. The others are counted, or refused. */
  private async compare(rows: Row[], lock: "" | "FOR UPDATE"): Promise<Change[]> {
    const { fields } = this.sheet;
    // Probes the index for each SKU, in order. For `sku = ANY ($1)` Postgres may scan the table at each chunk.
    const found = await this.database.query<Product>(
      `SELECT found.* FROM unnest($1::text[]) AS wanted, LATERAL (
         SELECT ${[...new Set([...fields, "price"])].join(", ")} FROM corral_products WHERE sku = wanted LIMIT 1 ${lock}
       ) AS found`,
      [rows.map(({ sku }) => sku)],
    );
    const stored = new Map(found.map((product) => [product.sku, toProduct(product)]));
    const changes: Change[] = [];
    for (const row of rows) {
      const before = stored.get(row.sku);
      const after = applyRow(row, before);
      if (before && fields.every((field) => isSame(before[field], after[field]))) this.counts.unchanged++;
      else if (before || this.canCreate(row)) changes.push({ row, before, after });
    }
    return changes;
  }

  private canCreate(row: Row): boolean {
    const lacking = row.name === undefined ? "name" : row.price === undefined ? "price" : undefined;
    if (!lacking) return true;
    this.sheet.skipped.refuse({
      line: row.line,
      message: `The sku ${quoted(row.sku)} is new, and the file has no ${lacking} column. Add one, or name it with ${lacking}=.`,
    });
    return false;
  }

  private record({ row, before, after }: Change): void {
    this.counts[before ? "updated" : "created"]++;
    this.digest?.add(before, after);
    if (!before) return;
    if (toUnits(after.price) < toUnits(before.price)) this.write?.effects.pricesDropped([after]);
    if (row.stock === null && before.stock !== null) {
      const state = before.stock === 0 ? "was sold out" : "had a stock count";
      this.sheet.warnings.add(
        row.line,
        `The product ${state}, and becomes uncounted: it can be ordered without limit.`,
      );
    }
  }

  private async update(changes: Change[], { keepOldRows }: BulkWrite): Promise<void> {
    if (changes.length === 0) return;
    const columns = this.columns.filter((column) => column !== "sku");
    await this.database.query(
      `${keepOldRows}
       UPDATE corral_products AS product SET (${columns}) = ROW (${columns.map((column) => `given.${column}`)})
       FROM ${GIVEN} AS given WHERE product.sku = given.sku`,
      [this.toJson(changes)],
    );
  }

  /** Gives those whose SKU is taken. */
  private async insert(changes: Change[]): Promise<Set<Change>> {
    if (changes.length === 0) return new Set();
    const inserted = await this.database.query<Pick<Product, "sku">>(
      `INSERT INTO corral_products (${this.columns}) SELECT ${this.columns} FROM ${GIVEN}
       ON CONFLICT DO NOTHING RETURNING sku`,
      [this.toJson(changes)],
    );
    const skus = new Set(inserted.map(({ sku }) => sku));
    return new Set(changes.filter(({ row }) => !skus.has(row.sku)));
  }

  private toJson(changes: Change[]): string {
    const rows = changes.map(({ after }) => ({
      ...after,
      category_key: after.category && categoryKey(after.category),
    }));
    return JSON.stringify(rows, this.columns);
  }
}

function rowsOf(changes: Change[]): Row[] {
  return changes.map(({ row }) => row);
}

/** Orders lock products in this order too, so the two cannot deadlock. */
function* chunksInSkuOrder(rows: Sheet["rows"]): Generator<Row[]> {
  let chunk: Row[] = [];
  let characters = 0;
  for (const sku of [...rows.keys()].sort()) {
    const row = rows.get(sku) as Row;
    chunk.push(row);
    characters += (row.description?.length ?? 0) + (row.tags?.join().length ?? 0);
    if (chunk.length < CHUNK_ROWS && characters < CHUNK_CHARACTERS) continue;
    yield chunk;
    chunk = [];
    characters = 0;
  }
  if (chunk.length > 0) yield chunk;
}

function isSame(a: unknown, b: unknown): boolean {
  return a === b || (Array.isArray(a) && JSON.stringify(a) === JSON.stringify(b));
}
