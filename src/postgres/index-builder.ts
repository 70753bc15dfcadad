import type { Database } from "./database.js";
import { type IndexStep, recordStep } from "./schema-steps.js";

/**
 * Builds an index without holding up reads or writes. Resolves true once it stands, and false while
 * another instance is at it. A build that was cut off leaves an invalid index, which is made anew.
 */
export async function buildIndex(database: Database, step: IndexStep): Promise<boolean> {
  const { name, table, index, compatible = true } = step;
  const [existing] = await database.query<{ isValid: boolean }>(
    `SELECT indisvalid AS "isValid" FROM pg_index WHERE indexrelid = to_regclass($1)`,
    [name],
  );
  if (!existing?.isValid) {
    // Two builds on one table deadlock. The claim covers the moments before a build shows in the server's view.
    const [claim] = await database.query(
      `INSERT INTO corral_schema_steps AS step (name, compatible, claimed_until)
       SELECT $1, $2, now() + interval '30 seconds' WHERE NOT EXISTS (
         SELECT FROM pg_stat_progress_create_index WHERE datname = current_database() AND relid = to_regclass($3))
       ON CONFLICT (name) DO UPDATE SET claimed_until = excluded.claimed_until
       WHERE step.claimed_until IS NULL OR step.claimed_until < now() RETURNING 1`,
      [name, compatible, table],
    );
    if (!claim) return false;
    const maintain = (sql: string) => database.maintain?.(sql) ?? database.query(sql);
    if (existing) await maintain(`DROP INDEX CONCURRENTLY IF EXISTS ${name}`);
    await maintain(`CREATE INDEX CONCURRENTLY ${name} ON ${table} ${index}`);
    // Until then the planner knows nothing of an index's expressions.
    await maintain(`ANALYZE ${table}`);
  }
  await recordStep(database, step);
  return true;
}
