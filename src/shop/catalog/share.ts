import type { Queryable } from "../../postgres/database.js";
import { hasCode } from "../../support/errors.js";
import { Semaphore } from "../../support/semaphore.js";

/** Of the pool's ten. A flood of different pages, which no cache can merge, leaves the rest to orders. */
const MAX_READS_AT_ONCE = 6;

/** The catalog's share of the database. The cache's cap on loads bounds the line. */
export class DatabaseShare implements Queryable {
  private readonly reads = new Semaphore(MAX_READS_AT_ONCE);

  constructor(private readonly database: Queryable) {}

  query<Row>(sql: string, params?: unknown[]): Promise<Row[]> {
    return this.reads.run(() =>
      this.database.query<Row>(sql, params).catch((error) => {
        // Those behind would each wait in turn to hear the same.
        if (hasCode(error, "DATABASE_UNAVAILABLE")) this.reads.refuseWaiting(error);
        throw error;
      }),
    );
  }
}
