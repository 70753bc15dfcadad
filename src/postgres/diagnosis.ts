import { CorralError, hasCode } from "../support/errors.js";
import type { Queryable } from "./database.js";
import { checkServerVersion } from "./migrations.js";
import { PostgresPool } from "./pool.js";
import { appliedSteps, type SchemaStep } from "./schema-steps.js";

export interface DatabaseFinding {
  role: "database";
  check: "connection" | "version" | "writes" | "schema" | "grants";
  /** `risk` means that Corral cannot work until it is mended. */
  level: "ok" | "warning" | "risk";
  message: string;
  /** Null when the level is `ok`. */
  remedy: string | null;
}

type Check = DatabaseFinding["check"];

const TIMEOUT_MS = 5_000;

function finding(
  check: Check,
  level: DatabaseFinding["level"],
  message: string,
  remedy: string | null = null,
) {
  return { role: "database", check, level, message, remedy } satisfies DatabaseFinding;
}

/** Names what would keep Corral from using the Postgres at `url`, each with its remedy. It changes nothing. */
export async function diagnoseDatabase(
  url: string,
  steps: readonly SchemaStep[],
): Promise<DatabaseFinding[]> {
  const findings: DatabaseFinding[] = [];
  let pool: PostgresPool | undefined;
  let check: Check = "connection";
  try {
    pool = PostgresPool.at(url, TIMEOUT_MS);
    await pool.query("SELECT 1");
    findings.push(finding(check, "ok", "Postgres answers."));
    for (const [name, run] of Object.entries(CHECKS)) {
      check = name as Check;
      findings.push(await run(pool, steps));
    }
  } catch (error) {
    findings.push(toRisk(check, error));
  }
  await pool?.close();
  return findings;
}

function toRisk(check: Check, error: unknown): DatabaseFinding {
  if (hasCode(error, "INVALID_SETTING") && error.facts.remedy) {
    const remedy = String(error.facts.remedy);
    return finding(check, "risk", error.detail.replace(` ${remedy}`, ""), remedy);
  }
  const cause = error instanceof CorralError ? (error.cause ?? "no answer in time") : error;
  const reason = (cause as Error).message || (cause as { code?: string }).code || cause;
  return finding(
    check,
    "risk",
    `Postgres does not serve: ${reason}.`,
    "Start it, or correct the database URL.",
  );
}

const CHECKS = {
  async version(database: Queryable) {
    return finding("version", "ok", `Postgres ${await checkServerVersion(database)}.`);
  },

  async writes(database: Queryable) {
    const [readOnly] = await database.query("SELECT 1 WHERE current_setting('transaction_read_only') = 'on'");
    if (!readOnly) return finding("writes", "ok", "It takes writes.");
    const remedy = "Name the primary in the database URL, or turn default_transaction_read_only off.";
    return finding("writes", "risk", "It is a replica, or is set to be read-only.", remedy);
  },

  async grants(database: Queryable) {
    const lacking = await database.query<{ name: string }>(
      `SELECT relname::text AS name FROM pg_class
       WHERE relkind = 'r' AND relname LIKE 'corral\\_%' AND pg_table_is_visible(oid) AND NOT (
         SELECT bool_and(has_table_privilege(oid, privilege)) FROM unnest(
           CASE WHEN relname IN ('corral_migrations', 'corral_schema_steps') THEN '{SELECT}'
           ELSE '{SELECT,INSERT,UPDATE,DELETE}'::text[] END) AS privilege)
       ORDER BY 1`,
    );
    if (lacking.length === 0)
      return finding("grants", "ok", "The role lacks no right on the corral_ tables.");
    const tables = lacking.map(({ name }) => name).join(", ");
    const remedy = `As their owner: GRANT SELECT, INSERT, UPDATE, DELETE ON ${tables} TO this role.`;
    return finding("grants", "risk", `The role cannot read and write ${tables}.`, remedy);
  },

  async schema(database: Queryable, steps: readonly SchemaStep[]) {
    const applied = await appliedSteps(database, steps);
    const missing = steps.filter(({ name }) => !applied?.has(name));
    if (missing.length === 0) return finding("schema", "ok", "The tables are up to date.");
    const [mayMigrate] = await database.query(
      `SELECT 1 WHERE has_schema_privilege(current_schema(), 'CREATE') AND NOT EXISTS (
         SELECT FROM pg_class WHERE relkind = 'r' AND relname LIKE 'corral\\_%' AND pg_table_is_visible(oid)
           AND NOT pg_has_role(relowner, 'USAGE'))`,
    );
    if (mayMigrate) return finding("schema", "ok", "The tables are brought up to date at the next start.");
    const level = missing.some((step) => "statements" in step) ? "risk" : "warning";
    const message = `This role may not apply: ${missing.map(({ name }) => name).join(", ")}.`;
    return finding("schema", level, message, "Start Corral once as the owner of the tables.");
  },
};
