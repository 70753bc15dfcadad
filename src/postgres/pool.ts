import { setTimeout as pause } from "node:timers/promises";
import pg from "pg";
import { withDeadline } from "../support/deadline.js";
import { CorralError } from "../support/errors.js";
import { Semaphore } from "../support/semaphore.js";
import type { Database, Queryable, TransactionOptions } from "./database.js";
import { explainFailure, refusal, rolledBack, sqlState, unavailable } from "./failures.js";
import { listenForNotices } from "./listener.js";

/** The relay's next poll, this and the grace add up to less than 2 s: by then every instance knows of a fault. */
export const DEFAULT_DATABASE_TIMEOUT_MS = 1_250;

const POOL_SIZE = 10;
/** A server that is only slow cancels the statement itself, and says so within this. */
const GRACE_MS = 150;
/** A line for connections that keeps moving is load, not a fault, so it gets longer. */
const MAX_LINE_MS = 10_000;
/** Frees the row locks of an instance that vanished in the middle of a transaction. */
const MAX_IDLE_IN_TRANSACTION_MS = 10_000;
const PROBE_PAUSE_MS = 100;
const HOUSEKEEPING = ["enable_bitmapscan", "enable_seqscan", "jit", "synchronous_commit"]
  .map((setting) => `; SET LOCAL ${setting} = off`)
  .join("");
/** SQLSTATEs of a statement that cannot run inside a transaction, such as VACUUM. */
const NEEDS_NO_TRANSACTION = ["25001", "2D000"];

/** Postgres through a pool. Once the server has been silent, calls fail at once until it answers a probe. */
export class PostgresPool implements Database {
  private pool: pg.Pool;
  private readonly connections = new Semaphore(POOL_SIZE, {
    ms: MAX_LINE_MS,
    late: () => unavailable("has no free connection"),
  });
  private readonly awaited = new Set<pg.Client>();
  private readonly maintaining = new Set<pg.Client>();
  private recovery: Promise<void> | undefined;
  private pinging: Promise<unknown> | undefined;
  private closed = false;

  constructor(
    private readonly config: pg.PoolConfig,
    private readonly timeoutMs = DEFAULT_DATABASE_TIMEOUT_MS,
    private readonly onConnect: (client: pg.PoolClient) => void = () => undefined,
  ) {
    this.pool = this.openPool();
  }

  static at(url: string, timeoutMs?: number): PostgresPool {
    if (/^postgres(ql)?:\/\//.test(url)) return new PostgresPool({ connectionString: url }, timeoutMs);
    throw refusal("database must be a URL.", "Give one such as postgres://user@host/shop.");
  }

  /** A pool of its own to the server of the caller's, so that neither waits for the other's connections. */
  static like(original: pg.Pool, timeoutMs?: number): PostgresPool {
    if (typeof original?.connect !== "function" || !original.options) {
      throw new CorralError("INVALID_SETTING", "database must be a pg pool or a Postgres URL.");
    }
    // pg hides the password from a spread.
    const { password } = original.options;
    const config = { ...original.options, password, types: undefined, min: 0, connectionTimeoutMillis: 0 };
    // That is where an app sets its search_path.
    return new PostgresPool(config, timeoutMs, (client) => {
      for (const listener of original.listeners("connect")) listener.call(original, client);
    });
  }

  query<Row>(sql: string, params?: unknown[]): Promise<Row[]> {
    return this.inTurn((client) => this.runAlone<Row>(client, sql, params));
  }

  housekeep<Row>(sql: string, params?: unknown[]): Promise<Row[]> {
    return this.inTurn((client) => this.runAlone<Row>(client, sql, params, HOUSEKEEPING));
  }

  transaction<Result>(
    work: (tx: Queryable) => Promise<Result>,
    { timeoutMs }: TransactionOptions = {},
  ): Promise<Result> {
    return this.inTurn(async (client) => {
      try {
        await this.run(client, begin(timeoutMs ?? this.timeoutMs, timeoutMs));
        const result = await work({
          query: async (sql, params) => (await this.run(client, sql, params, timeoutMs)).rows,
        });
        const { command } = await this.run(client, "COMMIT", undefined, timeoutMs);
        if (command === "ROLLBACK") throw rolledBack();
        return result;
      } catch (error) {
        await this.run(client, "ROLLBACK").catch(() => client.connection.stream.destroy());
        throw error;
      }
    });
  }

  /** Asks on a connection that is kept out of the line, so a busy pool is not taken for a dead server. */
  async ping(): Promise<void> {
    await this.throwIfAway();
    this.pinging ??= this.withClient((client) => this.run(client, "SELECT 1")).finally(() => {
      this.pinging = undefined;
    });
    await this.pinging;
  }

  async maintain(sql: string): Promise<void> {
    const client = this.newClient();
    this.maintaining.add(client);
    try {
      await client.connect();
      await client.query(sql);
    } catch (error) {
      throw explainFailure(error);
    } finally {
      this.maintaining.delete(client);
      void client.end();
    }
  }

  listen(channel: string, onNotice: () => void): () => void {
    return listenForNotices(() => this.newClient(), channel, onNotice);
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    this.connections.refuseWaiting(closed());
    for (const client of this.maintaining) client.connection.stream.destroy();
    await withDeadline(this.pool.end(), this.timeoutMs, Error).catch(() => undefined);
  }

  private newClient(): pg.Client {
    const config = { application_name: "corral", keepAlive: true, ...this.config };
    return new pg.Client({ ...config, connectionTimeoutMillis: MAX_LINE_MS }).on("error", () => undefined);
  }

  private openPool(): pg.Pool {
    const answered = this.answered.bind(this);
    // The pool's own connectionTimeoutMillis reads the clock, and cannot tell a busy process from a dead server.
    class PromptClient extends pg.Client {
      override connect(done?: unknown): never {
        // A lost connection also rejects the next statement, which is where it is handled.
        this.on("error", () => undefined);
        const report = done as (error?: Error) => void;
        return answered(this, super.connect()).then(() => report(), report) as never;
      }
    }
    const pool = new pg.Pool({
      application_name: "corral",
      ...this.config,
      Client: PromptClient,
      // One more for `ping`.
      max: POOL_SIZE + 1,
      pipeline: true,
      allowExitOnIdle: true,
    });
    return pool.on("error", () => undefined).on("connect", this.onConnect);
  }

  private async throwIfAway(): Promise<void> {
    if (this.recovery) await withDeadline(this.recovery, PROBE_PAUSE_MS, () => unavailable("is away"));
    if (this.closed) throw closed();
  }

  private async inTurn<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    await this.throwIfAway();
    return this.connections.run(() => this.withClient(work));
  }

  private async withClient<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
    const client = await connect(this.pool);
    return work(client).finally(() => client.release(client.connection.stream.destroyed));
  }

  /** One statement in a transaction of its own, which carries the settings. All three go in one write. */
  private async runAlone<Row>(
    client: pg.PoolClient,
    sql: string,
    params?: unknown[],
    settings = "",
  ): Promise<Row[]> {
    client.connection.stream.cork();
    const replies = [
      this.run(client, begin(this.timeoutMs) + settings),
      this.run(client, sql, params),
      this.run(client, "END"),
    ] as const;
    client.connection.stream.uncork();
    await Promise.allSettled(replies);
    try {
      return (await Promise.all(replies))[1].rows;
    } catch (error) {
      if (!NEEDS_NO_TRANSACTION.includes(sqlState(error) ?? "")) throw error;
      return (await this.run(client, sql, params)).rows;
    }
  }

  private async run(client: pg.PoolClient, sql: string, params?: unknown[], ms?: number) {
    try {
      return await this.answered(client, client.query(sql, params), ms);
    } catch (error) {
      // The socket closes a moment after a fatal error, and the pool must not lend it meanwhile.
      if ((error as pg.DatabaseError).severity === "FATAL") client.connection.stream.destroy();
      throw explainFailure(error);
    }
  }

  private answered<Reply>(client: pg.Client, reply: Promise<Reply>, ms = this.timeoutMs): Promise<Reply> {
    if (ms === this.timeoutMs) this.awaited.add(client);
    return withDeadline(reply, ms + GRACE_MS, () => {
      client.connection.stream.destroy();
      if (!this.closed) this.recovery ??= this.recover();
      return unavailable("did not answer");
    }).finally(() => this.awaited.delete(client));
  }

  private async recover(): Promise<void> {
    this.connections.refuseWaiting(unavailable("is away"));
    // The other connections may be just as dead, and each would take a timeout to show it.
    for (const client of this.awaited) client.connection.stream.destroy();
    void this.pool.end();
    this.pool = this.openPool();
    while (!this.closed && (await this.isAway())) await pause(PROBE_PAUSE_MS);
    this.recovery = undefined;
  }

  /** A pooler accepts connections while its server is away, so only a statement can tell. */
  private isAway(): Promise<boolean> {
    return this.withClient((client) => this.run(client, "SELECT 1")).then(
      () => false,
      (error) => error.code === "DATABASE_UNAVAILABLE",
    );
  }
}

/** pg throws at once if it cannot read the URL, and rejects for all else. */
export async function connect(pool: pg.Pool): Promise<pg.PoolClient> {
  try {
    return await pool.connect();
  } catch (error) {
    throw explainFailure(error);
  }
}

/**
 * Every setting is made for one transaction. A pooler in transaction mode refuses them at login, and
 * would pass a session's on to other clients. The level is named because the server's default may differ.
 */
function begin(statementMs: number, idleMs = MAX_IDLE_IN_TRANSACTION_MS): string {
  return `BEGIN ISOLATION LEVEL read committed; SET LOCAL statement_timeout = ${Math.ceil(statementMs)};
    SET LOCAL idle_in_transaction_session_timeout = ${Math.ceil(idleMs)}`;
}

function closed(): CorralError {
  return new CorralError("CLOSED", "the database was closed.");
}
