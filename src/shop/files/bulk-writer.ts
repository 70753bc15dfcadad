import type { Queryable } from "../../postgres/database.js";
import { MINUTE_MS } from "../../support/checks.js";
import type { Effects } from "../effects.js";
import type { Writer } from "../writer.js";

/** An import's transaction. */
export interface BulkWrite {
  effects: Effects;
  /** Put before an UPDATE of products whose `$1` lists them as JSON. It may keep a copy of them. */
  keepOldRows: string;
}

type Work<Result> = (tx: Queryable, write: BulkWrite) => Promise<Result>;

const BULK = { timeoutMs: MINUTE_MS };

const KEEP_OLD_ROWS = `WITH kept AS (
  INSERT INTO corral_old_products SELECT product.*
  FROM json_to_recordset($1::text::json) AS listed (sku text) JOIN corral_products AS product USING (sku))`;

/** Hides the table behind its committed rows: those this transaction did not write, and those it replaced. */
const AS_COMMITTED = `WITH corral_products AS NOT MATERIALIZED (
  SELECT * FROM corral_products WHERE xmin <> pg_current_xact_id()::xid UNION ALL TABLE corral_old_products)`;

/**
 * Runs imports, and lets SELECTs past them. An embedded Postgres has one connection, which an import
 * holds for seconds. So there a read runs between the import's statements, on the catalog as it was.
 */
export class BulkWriter implements Queryable {
  private lastImport: Promise<unknown> = Promise.resolve();
  private opening: Promise<void> | undefined;
  private lent: Queryable | undefined;

  constructor(
    private readonly database: Queryable,
    private readonly writer: Writer,
  ) {}

  async query<Row>(select: string, params?: unknown[]): Promise<Row[]> {
    // Sent now, it would stand in line behind the whole import.
    while (this.opening) await this.opening;
    return this.lent?.query(`${AS_COMMITTED} ${select}`, params) ?? this.database.query(select, params);
  }

  /** Imports take turns. Else A finds a row as it wants it, B changes it, and the catalog mixes both files. */
  async write<Result>(work: Work<Result>): Promise<Result> {
    const [isSoleConnection] = await this.query(
      "SELECT 1 FROM pg_stat_activity WHERE pid = pg_backend_pid() AND backend_type = 'standalone backend'",
    );
    if (isSoleConnection) {
      const result = this.lastImport.then(() => this.writeAndLend(work));
      this.lastImport = result.catch(() => undefined);
      return result;
    }
    return this.writer.write(async (tx, effects) => {
      await tx.query("SELECT pg_advisory_xact_lock(hashtext('corral_import'))");
      return work(tx, { effects, keepOldRows: "" });
    }, BULK);
  }

  private writeAndLend<Result>(work: Work<Result>): Promise<Result> {
    let opened!: () => void;
    this.opening = new Promise((resolve) => {
      opened = () => {
        this.opening = undefined;
        resolve();
      };
    });
    const writing = this.writer.write(async (tx, effects) => {
      await tx.query(
        "CREATE TEMP TABLE corral_old_products (LIKE corral_products, PRIMARY KEY (sku)) ON COMMIT DROP",
      );
      this.lent = tx;
      opened();
      return work(tx, { effects, keepOldRows: KEEP_OLD_ROWS }).finally(() => {
        this.lent = undefined;
      });
    }, BULK);
    return writing.finally(opened);
  }
}
