import type { Database, Queryable } from "../postgres/database.js";
import type { Sender } from "../postgres/outbox/sender.js";
import { insertRows, pendingInvalidations } from "../postgres/outbox/table.js";
import { Effects } from "./effects.js";

/** The one way to change the shop's data, so that Postgres and Redis cannot drift apart. */
export class Writer {
  constructor(
    private readonly database: Database,
    private readonly sender: Sender,
  ) {}

  /**
   * Runs `work` in a transaction that also stores its effects, and tries the invalidations before it
   * resolves. `work` queries through `tx` alone and calls no Redis. `timeoutMs` is for a bulk write.
   */
  async write<Result>(
    work: (tx: Queryable, effects: Effects) => Promise<Result>,
    options?: { timeoutMs?: number },
  ): Promise<Result> {
    const { result, rows } = await this.database.transaction(async (tx) => {
      const effects = new Effects();
      const result = await work(tx, effects);
      const earlier = effects.isRepeat ? await pendingInvalidations(tx) : [];
      return { result, rows: [...earlier, ...(await insertRows(tx, effects.list()))] };
    }, options);
    await this.sender.sendCommitted(rows);
    return result;
  }
}
