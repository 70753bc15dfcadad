import pg from "pg";
import { checkInteger, checkOptionNames, MINUTE_MS } from "../../support/checks.js";
import { CorralError, type ErrorListener, invalidInput } from "../../support/errors.js";
import { warnOfErrors } from "../../support/warnings.js";
import type { Toolkit } from "../../toolkit.js";
import { rolledBack } from "../failures.js";
import { MigratedDatabase } from "../migrations.js";
import { connect, DEFAULT_DATABASE_TIMEOUT_MS, PostgresPool } from "../pool.js";
import { OutboxBacklog } from "./backlog.js";
import { OutboxEffects } from "./effects.js";
import { Relay } from "./relay.js";
import { insertAndNotify, insertRows, type SqlClient } from "./rows.js";
import { OUTBOX_STEPS } from "./schema.js";

export interface OutboxOptions {
  /** Where the effects are applied. Every outbox on one table must use the same Redis servers and prefix. */
  kit: Toolkit;
  /** A pg pool, which stays yours to end, or a Postgres URL. The relay opens a few connections of its own to it. */
  database: pg.Pool | string;
  /** How long one of the relay's statements may take. Yours are not limited. Default 1,250. */
  databaseTimeoutMs?: number;
  /** Receives the relay's errors, such as an effect that must be retried. By default they are process warnings. */
  onError?: ErrorListener;
}

const MAX_CONNECT_MS = 10_000;

/**
 * Creates the outbox's table if need be, and starts its relay. If Postgres is away, both wait for it in the
 * background. A fault that no wait would mend, such as a refused login, rejects with INVALID_SETTING.
 */
export async function createOutbox(options: OutboxOptions): Promise<Outbox> {
  checkOptionNames(options, ["kit", "database", "databaseTimeoutMs", "onError"]);
  const { kit, database: given, onError = warnOfErrors() } = options;
  const { databaseTimeoutMs = DEFAULT_DATABASE_TIMEOUT_MS } = options;
  checkInteger("databaseTimeoutMs", databaseTimeoutMs, 1, MINUTE_MS);
  if (!kit?.connections) throw new CorralError("INVALID_SETTING", "kit must come from createToolkit.");
  const isUrl = typeof given === "string";
  const server = isUrl
    ? PostgresPool.at(given, databaseTimeoutMs)
    : PostgresPool.like(given, databaseTimeoutMs);
  const database = await MigratedDatabase.open(server, OUTBOX_STEPS, onError);
  const relay = new Relay({ kit, database, onError });
  await relay.start();
  return new Outbox({ kit, database, relay, pool: isUrl ? openPool(given) : given, ownsPool: isUrl });
}

function openPool(connectionString: string): pg.Pool {
  const config = { connectionString, connectionTimeoutMillis: MAX_CONNECT_MS, allowExitOnIdle: true };
  return new pg.Pool(config).on("error", () => undefined);
}

interface OutboxParts {
  kit: Toolkit;
  database: MigratedDatabase;
  relay: Relay;
  /** For the caller's own transactions. */
  pool: pg.Pool;
  ownsPool: boolean;
}

/** Effects in Redis that happen once if a Postgres transaction commits, and never if it rolls back. */
export class Outbox extends OutboxBacklog {
  private closing: Promise<void> | undefined;

  /** @internal */
  constructor(private readonly parts: OutboxParts) {
    super(parts.database);
  }

  /**
   * Stores the effects that `describe` adds, with one statement in the open transaction of `client`.
   * It rejects, and stores none, if one of them could never be applied.
   */
  async record(client: SqlClient, describe: (effects: OutboxEffects) => unknown): Promise<void> {
    if (typeof client?.query !== "function") throw invalidInput("client", "must have query(text, values)");
    const effects = await this.begin("describe", describe);
    await describe(effects);
    await insertAndNotify(client, effects.seal());
    this.parts.relay.expectRows();
  }

  /**
   * Runs `work` in a transaction, on a pg client, and stores its effects with it. It commits if `work`
   * resolves. The invalidations are applied before it returns, so a read after it is fresh.
   */
  async transaction<Result>(
    work: (tx: pg.PoolClient, effects: OutboxEffects) => Result | PromiseLike<Result>,
  ): Promise<Result> {
    const effects = await this.begin("work", work);
    const { result, rows } = await inTransaction(this.parts.pool, async (tx) => {
      const result = await work(tx, effects);
      const rows = effects.seal();
      await insertRows(tx, rows);
      return { result, rows };
    });
    await this.parts.relay.committed(rows);
    return result;
  }

  /** Stops the relay, after one more round. What is still pending waits in the table. Close the toolkit after it. */
  close(): Promise<void> {
    const { relay, database, pool, ownsPool } = this.parts;
    this.closing ??= relay.close().then(async () => {
      await Promise.all([database.close(), ownsPool && pool.end()]);
    });
    return this.closing;
  }

  private async begin(field: string, callback: unknown): Promise<OutboxEffects> {
    if (typeof callback !== "function") throw invalidInput(field, "must be a function");
    if (this.closing) throw new CorralError("CLOSED", "the outbox was closed.");
    await this.parts.database.ready();
    return new OutboxEffects(this.parts.kit);
  }
}

/** The caller's statements keep the server's own settings, and their errors stay as pg gives them. */
async function inTransaction<Result>(pool: pg.Pool, work: (tx: pg.PoolClient) => Promise<Result>) {
  const client = await connect(pool);
  let isBroken = false;
  // Without a listener, a connection that is lost between two statements would end the process.
  const onLost = () => {
    isBroken = true;
  };
  client.on("error", onLost);
  try {
    await client.query("BEGIN");
    const result = await work(client);
    if ((await client.query("COMMIT")).command === "ROLLBACK") throw rolledBack();
    return result;
  } catch (error) {
    await client.query("ROLLBACK").catch(onLost);
    throw error;
  } finally {
    client.release(isBroken);
    if (!isBroken) client.off("error", onLost);
  }
}
