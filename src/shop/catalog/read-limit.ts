import type { Queryable } from "../../postgres/database.js";
import { CorralError, hasCode } from "../../support/errors.js";
import { Semaphore } from "../../support/semaphore.js";

/** A database of which only so many connections are used at once. Other queries wait their turn. */
export class ReadLimit implements Queryable {
  private readonly reads: Semaphore;

  constructor(
    private readonly database: Queryable,
    connections: number,
    private readonly maxCallers = Number.POSITIVE_INFINITY,
  ) {
    this.reads = new Semaphore(connections);
  }

  async query<Row>(sql: string, params?: unknown[]): Promise<Row[]> {
    if (this.reads.callers >= this.maxCallers) {
      throw new CorralError(
        "BUSY",
        `${this.maxCallers} different searches are under way. Try again shortly.`,
      );
    }
    return this.reads.run(() =>
      this.database.query<Row>(sql, params).catch((error) => {
        // Those behind would each wait in turn to hear the same.
        if (hasCode(error, "DATABASE_UNAVAILABLE")) this.reads.refuseWaiting(error);
        throw error;
      }),
    );
  }
}
