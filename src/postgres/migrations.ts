import { setTimeout as pause } from "node:timers/promises";
import { MINUTE_MS } from "../support/checks.js";
import { CorralError, type ErrorListener, hasCode } from "../support/errors.js";
import type { Database, Queryable, TransactionOptions } from "./database.js";
import { isMissingGrant, refusal, sqlState } from "./failures.js";
import { buildIndex } from "./index-builder.js";
import { RecurringTask } from "./recurring-task.js";
import { appliedSteps, type IndexStep, recordStep, type SchemaStep, STEPS_TABLE } from "./schema-steps.js";

const OLDEST_POSTGRES = 12;
/** An ALTER TABLE that waits for its lock makes every later reader wait too, so it gives up soon. */
const LOCK_TIMEOUT_MS = 250;
const LOCK_NOT_AVAILABLE = "55P03";
const LOCK_TRIES = 10;
/** Up to this size, a plain CREATE INDEX holds writes back for a few milliseconds only. */
const SMALL_TABLE_BYTES = 256 * 1024;
const INDEX_CHECK_MS = 5_000;

/** A database that migrates before its first use, and tries again at each use until that has worked. */
export class MigratedDatabase implements Database {
  readonly listen: Database["listen"];
  private migration: Promise<void> | undefined;
  private unbuilt: IndexStep[] = [];
  private readonly indexing: RecurringTask;

  private constructor(
    private readonly database: Database,
    private readonly steps: readonly SchemaStep[],
    onError: ErrorListener,
  ) {
    this.listen = database.listen?.bind(database);
    this.indexing = new RecurringTask(() => this.buildNextIndex(), INDEX_CHECK_MS, onError);
  }

  /** Migrates now if Postgres answers, and else at the first use. A refusal that no wait will mend closes it. */
  static async open(server: Database, steps: readonly SchemaStep[], onError: ErrorListener) {
    const database = new MigratedDatabase(server, steps, onError);
    try {
      await database.ready();
    } catch (error) {
      if (hasCode(error, "DATABASE_UNAVAILABLE")) return database;
      await database.close();
      throw error;
    }
    return database;
  }

  /** Resolves once the tables can be used. Indexes of large tables follow in the background. */
  ready(): Promise<void> {
    this.migration ??= this.migrate().catch((error) => {
      this.migration = undefined;
      throw error;
    });
    return this.migration;
  }

  async query<Row>(sql: string, params?: unknown[]): Promise<Row[]> {
    await this.ready();
    return this.database.query(sql, params);
  }

  async housekeep<Row>(sql: string, params?: unknown[]): Promise<Row[]> {
    await this.ready();
    return this.database.housekeep?.<Row>(sql, params) ?? this.database.query<Row>(sql, params);
  }

  async transaction<Result>(
    work: (tx: Queryable) => Promise<Result>,
    options?: TransactionOptions,
  ): Promise<Result> {
    await this.ready();
    return this.database.transaction(work, options);
  }

  /** An index that is being built is left to the server, or to the next start. */
  close(): Promise<void> {
    void this.indexing.stop();
    return this.database.close();
  }

  private async migrate(): Promise<void> {
    for (let tries = 1; ; tries++) {
      try {
        const apply = (tx: Queryable) => applySteps(tx, this.steps);
        this.unbuilt = await this.database.transaction(apply, { timeoutMs: 10 * MINUTE_MS });
        if (this.unbuilt.length > 0) void this.indexing.run();
        return;
      } catch (error) {
        if (isMissingGrant(error)) throw mayNotMigrate(error);
        if (sqlState(error) !== LOCK_NOT_AVAILABLE || tries === LOCK_TRIES) throw error;
        await pause(LOCK_TIMEOUT_MS);
      }
    }
  }

  private async buildNextIndex(): Promise<boolean> {
    const [step] = this.unbuilt;
    if (!step) void this.indexing.stop();
    else if (await buildIndex(this.database, step)) return this.unbuilt.shift() !== undefined;
    return false;
  }
}

/** Gives the index steps that it left for later. With nothing to apply it only reads, which any role may. */
async function applySteps(tx: Queryable, steps: readonly SchemaStep[]): Promise<IndexStep[]> {
  // Instances that start together take turns.
  const [server] = await tx.query<{ isEmbedded: boolean }>(
    `SELECT pg_advisory_xact_lock(hashtext('corral_migrations')),
       EXISTS (SELECT FROM pg_stat_activity WHERE pid = pg_backend_pid() AND backend_type = 'standalone backend')
         AS "isEmbedded"`,
  );
  await checkServerVersion(tx);
  const applied = await appliedSteps(tx, steps);
  const missing = steps.filter(({ name }) => !applied?.has(name));
  await tx.query(`SET LOCAL lock_timeout = ${LOCK_TIMEOUT_MS}`);
  if (!applied) await tx.query(STEPS_TABLE);
  const unbuilt: IndexStep[] = [];
  for (const step of missing) {
    if ("statements" in step) for (const statement of step.statements) await tx.query(statement);
    // An embedded Postgres has one connection, so nothing could run beside the build anyway.
    else if (server?.isEmbedded || (await isQuickToIndex(tx, step))) {
      await tx.query(`CREATE INDEX IF NOT EXISTS ${step.name} ON ${step.table} ${step.index}`);
    } else {
      unbuilt.push(step);
      continue;
    }
    await recordStep(tx, step);
  }
  return unbuilt;
}

/** An index of that name may be there already, half built. Then it is the background's to finish. */
async function isQuickToIndex(tx: Queryable, { name, table }: IndexStep): Promise<boolean> {
  const rows = await tx.query(
    `SELECT 1 WHERE pg_relation_size(to_regclass($1)) <= ${SMALL_TABLE_BYTES} AND to_regclass($2) IS NULL`,
    [table, name],
  );
  return rows.length > 0;
}

/** Gives the server's major version. */
export async function checkServerVersion(database: Queryable): Promise<number> {
  const [server] = await database.query<{ version: number }>(
    "SELECT current_setting('server_version_num')::integer / 10000 AS version",
  );
  const version = Number(server?.version);
  if (version >= OLDEST_POSTGRES) return version;
  throw refusal(
    `Postgres is version ${version}, and Corral needs ${OLDEST_POSTGRES} or later.`,
    "Upgrade Postgres.",
  );
}

function mayNotMigrate(error: unknown): CorralError {
  const cause = (error instanceof CorralError ? error.cause : error) as Error;
  return refusal(
    `This role cannot bring the corral_ tables up to date: ${cause.message}.`,
    "Start Corral once as their owner, and then grant this role SELECT, INSERT, UPDATE and DELETE on them all.",
    cause,
  );
}
