import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Database, Queryable } from "../../src/shop/index.js";
import { CorralError } from "../../src/support/errors.js";
import { Semaphore } from "../../src/support/semaphore.js";
import type { WorkerReply, WorkerRequest } from "./pglite-worker.js";

/** Long enough to wait out the transaction of a large import. */
const MAX_WAIT_MS = 30_000;

/**
 * Postgres in a worker thread, since PGlite blocks the thread it runs on. It has one connection, so
 * callers take turns. The caller must hold the folder: two processes in one would silently lose rows.
 */
export class EmbeddedDatabase implements Database {
  private readonly connection = new Semaphore(1, {
    ms: MAX_WAIT_MS,
    late: () => new CorralError("DATABASE_UNAVAILABLE", "the embedded database is busy. Try again shortly."),
  });
  private isGone = false;
  private settle: (reply: WorkerReply | undefined) => void = () => undefined;

  private constructor(private readonly worker: Worker) {
    worker.on("message", (reply: WorkerReply) => this.settle(reply));
    // An error ends the worker, which is handled next.
    worker.on("error", () => undefined);
    worker.once("exit", () => {
      this.isGone = true;
      this.settle(undefined);
    });
  }

  static async open(folder: string): Promise<EmbeddedDatabase> {
    const worker = new Worker(new URL("./pglite-worker.js", import.meta.url), { workerData: folder });
    await once(worker, "message");
    return new EmbeddedDatabase(worker);
  }

  query<Row>(sql: string, params?: unknown[]): Promise<Row[]> {
    return this.connection.run(() => this.ask({ sql, params }));
  }

  transaction<Result>(work: (tx: Queryable) => Promise<Result>): Promise<Result> {
    let last: Promise<unknown> = Promise.resolve();
    // The worker has one request at a time, also when `work` sends several at once.
    const query = <Row>(sql: string, params?: unknown[]) => {
      const send = () => this.ask<Row>({ sql, params });
      const rows = last.then(send, send);
      last = rows;
      return rows;
    };
    return this.connection.run(async () => {
      await query("BEGIN");
      try {
        const result = await work({ query });
        await query("COMMIT");
        return result;
      } catch (error) {
        await query("ROLLBACK");
        throw error;
      }
    });
  }

  async close(): Promise<void> {
    try {
      if (!this.isGone) await this.connection.run(() => this.ask("close"));
    } finally {
      this.isGone = true;
      await this.worker.terminate();
    }
  }

  private async ask<Row>(request: WorkerRequest): Promise<Row[]> {
    const reply = await new Promise<WorkerReply | undefined>((resolve) => {
      this.settle = resolve;
      if (this.isGone) resolve(undefined);
      else this.worker.postMessage(request);
    });
    if (!reply)
      throw new CorralError(
        "DATABASE_UNAVAILABLE",
        "the embedded database has stopped. Restart the service.",
      );
    if ("error" in reply) throw Object.assign(new Error(reply.error.message), { code: reply.error.code });
    return reply.rows as Row[];
  }
}
