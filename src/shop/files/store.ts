import type { Queryable } from "../../postgres/database.js";
import { toUnits } from "../price.js";
import { categoryKey, type Product, toProduct } from "../product.js";
import type { BulkWrite } from "./bulk-writer.js";
import type { ImportOptions } from "./options.js";
import type { Row, Sheet } from "./sheet.js";
import { quoted } from "./skipped.js";

const CHUNK_ROWS = 1_000;
const CHUNK_CHARACTERS = 1_000_000;
const GIVEN = "json_populate_recordset(NULL::corral_products, $1::text::json)";

export interface Counts {
  created: number;
  updated: number;
  unchanged: number;
}

/** Compares a sheet with the catalog, a chunk at a time. Given `write`, it also writes what differs. */
export class SheetStore {
  private readonly counts: Counts = { created: 0, updated: 0, unchanged: 0 };
  /** The table's columns that the file sets. */
  private readonly columns: string;

  constructor(
    private readonly sheet: Sheet,
    private readonly database: Queryable,
    private readonly write?: BulkWrite,
  ) {
    this.columns = sheet.fields
      .filter((field) => field !== "sku")
      .join(", ")
      .replace("category", "category, category_key");
  }

  async run({ skipInvalid, signal, onProgress }: ImportOptions): Promise<Counts> {
    const { rows, skipped } = this.sheet;
    let done = 0;
    for (const chunk of chunksInSkuOrder(rows)) {
      // Goes round again only for products that another writer created or deleted meanwhile.
      for (let left = chunk; left.length > 0; ) left = await this.apply(left);
      done += chunk.length;
      onProgress?.({ phase: "writing", fraction: done / rows.size });
      signal?.throwIfAborted();
    }
    if (!skipInvalid) skipped.rejectIfAnyBad();
    // Even if nothing changed: whoever set these values first may not have reached the cache yet.
    if (rows.size > 0) this.write?.effects.catalogChanged();
    return this.counts;
  }

  private async apply(rows: Row[]): Promise<Row[]> {
    const { fields } = this.sheet;
    // Without a lock, so that orders never wait for a product that the file leaves as it is.
    const found = await this.database.query<Product>(lookUp([...new Set([...fields, "price"])].join(", ")), [
      rows.map(({ sku }) => sku),
    ]);
    const stored = new Map(found.map((product) => [product.sku, toProduct(product)]));
    const fresh: Row[] = [];
    const changed: Row[] = [];
    for (const row of rows) {
      const product = stored.get(row.sku);
      if (!product) {
        if (this.canCreate(row)) fresh.push(row);
      } else if (fields.every((field) => isSame(row[field], product[field]))) this.counts.unchanged++;
      else changed.push(row);
    }

    const deleted = this.write && changed.length > 0 ? await this.update(changed, this.write) : [];
    const taken = this.write && fresh.length > 0 ? await this.insert(fresh) : [];
    this.counts.updated += changed.length - deleted.length;
    this.counts.created += fresh.length - taken.length;
    return [...deleted, ...taken];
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

  /** Gives the rows whose product is gone. */
  private async update(rows: Row[], { effects, keepOldRows }: BulkWrite): Promise<Row[]> {
    const locked = await this.database.query<Pick<Product, "sku" | "price">>(
      lookUp("sku, price", "FOR UPDATE"),
      [rows.map(({ sku }) => sku)],
    );
    const oldPrices = new Map(locked.map(({ sku, price }) => [sku, price]));
    const present = rows.filter(({ sku }) => oldPrices.has(sku));
    await this.database.query(
      `${keepOldRows}
       UPDATE corral_products AS product SET (${this.columns}) = ROW (${this.columns.replace(/\w+/g, "given.$&")})
       FROM ${GIVEN} AS given WHERE product.sku = given.sku`,
      [toJson(present)],
    );
    for (const { sku, price } of present) {
      if (price && toUnits(price) < toUnits(oldPrices.get(sku) as string))
        effects.pricesDropped([{ sku, price }]);
    }
    return rows.filter(({ sku }) => !oldPrices.has(sku));
  }

  /** Gives the rows whose SKU is taken. */
  private async insert(rows: Row[]): Promise<Row[]> {
    const inserted = await this.database.query<Pick<Product, "sku">>(
      `INSERT INTO corral_products (sku, ${this.columns}) SELECT sku, ${this.columns} FROM ${GIVEN}
       ON CONFLICT DO NOTHING RETURNING sku`,
      [toJson(rows)],
    );
    const skus = new Set(inserted.map(({ sku }) => sku));
    return rows.filter(({ sku }) => !skus.has(sku));
  }
}

/** Probes the index for each SKU of $1, in order. For `sku = ANY ($1)` Postgres may scan the table at each chunk. */
function lookUp(columns: string, lock = ""): string {
  return `SELECT found.* FROM unnest($1::text[]) AS wanted,
    LATERAL (SELECT ${columns} FROM corral_products WHERE sku = wanted LIMIT 1 ${lock}) AS found`;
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

function toJson(rows: Row[]): string {
  return JSON.stringify(
    rows.map((row) => ({ ...row, category_key: row.category && categoryKey(row.category) })),
  );
}
