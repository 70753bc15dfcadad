import type { Queryable } from "./database.js";
import { refusal } from "./failures.js";

interface NamedStep {
  /** Recorded in `corral_schema_steps`. Never rename or change a step that was released. */
  name: string;
  /** Set to false if a version that does not know the step must refuse to start. Default true. */
  compatible?: boolean;
}

/** Quick statements that only add. They run in one transaction, before the database's first use. */
export interface StatementStep extends NamedStep {
  statements: readonly string[];
}

/** An index, whose name is the step's. On a large table it is built in the background, beside reads and writes. */
export interface IndexStep extends NamedStep {
  table: string;
  /** What follows the table's name in CREATE INDEX, such as `(price, sku)` or `USING gin (tags)`. */
  index: string;
}

export type SchemaStep = StatementStep | IndexStep;

/** A row without `applied_at` is an instance's claim on an index that it is building. */
export const STEPS_TABLE = `CREATE TABLE corral_schema_steps (
  name text PRIMARY KEY,
  compatible boolean NOT NULL,
  applied_at timestamptz,
  claimed_until timestamptz
)`;

/** The number in `corral_migrations`. Version 0.1 refuses any other, so steps that only add leave it alone. */
const SCHEMA_VERSION = 1;

/** The steps that the database has, or undefined if it has no record of any. A schema from the future is refused. */
export async function appliedSteps(
  database: Queryable,
  known: readonly SchemaStep[],
): Promise<Set<string> | undefined> {
  const [has] = await database.query<{ versions: boolean; steps: boolean }>(
    `SELECT to_regclass('corral_migrations') IS NOT NULL AS versions,
       to_regclass('corral_schema_steps') IS NOT NULL AS steps`,
  );
  const version = has?.versions ? (await database.query("SELECT version FROM corral_migrations")).length : 0;
  if (version > SCHEMA_VERSION) throw tooNew(`schema version ${version}`);
  if (!has?.steps) return undefined;
  const rows = await database.query<Required<NamedStep>>(
    "SELECT name, compatible FROM corral_schema_steps WHERE applied_at IS NOT NULL",
  );
  const foreign = rows.find((row) => !row.compatible && !known.some(({ name }) => name === row.name));
  if (foreign) throw tooNew(`the schema step "${foreign.name}"`);
  return new Set(rows.map(({ name }) => name));
}

export async function recordStep(
  database: Queryable,
  { name, compatible = true }: SchemaStep,
): Promise<void> {
  await database.query(
    `INSERT INTO corral_schema_steps VALUES ($1, $2, now())
     ON CONFLICT (name) DO UPDATE SET applied_at = now(), claimed_until = NULL`,
    [name, compatible],
  );
}

function tooNew(what: string): Error {
  return refusal(
    `The database has ${what}, which this Corral does not know and cannot run beside.`,
    "Upgrade Corral.",
  );
}
