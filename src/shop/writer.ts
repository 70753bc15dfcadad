import type { Database, Queryable } from "../postgres/database.js";
import type { Relay } from "../postgres/outbox/relay.js";
import { insertRows, pendingInvalidations } from "../postgres/outbox/rows.js";
import type { Toolkit } from "../toolkit.js";
import { Effects } from "./effects.js";

/** The one way to change the shop's data, so that Postgres and Redis cannot drift apart. */
export class Writer {
  /** @internal */
  constructor(
    private readonly kit: Toolkit,
    private readonly database: Database,
    private readonly relay: Relay,
  ) {}

  /**
   * Runs `work` in a transaction that also stores its effects, and tries the invalidations before it
   * resolves. `work` queries through `tx` alone and calls no Redis. `timeoutMs` is for a bulk write.
   */
  async write<Result>(
    work: (tx: Queryable, effects: Effects) => Promise<Result>,
    options?: { timeoutMs?: number },
  ): Promise<Result> {
    const { result, rows, earlier } = await this.database.transaction(async (tx) => {
      const effects = new Effects(this.kit);
      const result = await work(tx, effects);
      const earlier = effects.isRepeat ? await pendingInvalidations(tx) : [];
      const rows = effects.seal();
      await insertRows(tx, rows);
      return { result, rows, earlier };
    }, options);
    await this.relay.committed(rows, earlier);
    return result;
  }
}
