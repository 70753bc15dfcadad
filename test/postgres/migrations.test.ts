import { expect, onTestFinished, test } from "vitest";
import { MigratedDatabase } from "../../src/postgres/migrations.js";
import { PostgresPool } from "../../src/postgres/pool.js";
import { openShop, openSql } from "../support/shop.js";
import { newDatabase } from "../support/stores.js";

const TABLE = {
  name: "parts",
  statements: ["CREATE TABLE parts AS SELECT n FROM generate_series(1, 20000) AS n"],
};
const INDEX = { name: "parts_by_n", table: "parts", index: "(n)" };

async function migrate(url, steps) {
  const database = await MigratedDatabase.open(PostgresPool.at(url, 20_000), steps, () => undefined);
  onTestFinished(() => database.close());
  return database;
}

const validity = (sql) => sql("SELECT indisvalid FROM pg_index WHERE indexrelid = to_regclass('parts_by_n')");

test("a newer schema is accepted unless it says that it cannot be", async () => {
  const { database } = await openShop();
  const later = { name: "later", statements: ["ALTER TABLE corral_orders ADD gift boolean"] };
  await migrate(database, [later]);
  expect(await (await openShop({ database })).shop.health()).toBe("up");
  await migrate(database, [{ name: "breaking", statements: [], compatible: false }]);
  await expect(openShop({ database })).rejects.toThrow(/INVALID_SETTING.*"breaking".*Upgrade/);
});

test("a large table's index is built after the start, while writes go on", async () => {
  const url = await newDatabase();
  await migrate(url, [TABLE]);
  const [writer, sql] = await Promise.all([openSql(url), openSql(url)]);
  await writer("BEGIN; INSERT INTO parts VALUES (0)");
  const [database] = await Promise.all([migrate(url, [TABLE, INDEX]), migrate(url, [TABLE, INDEX])]);
  await expect.poll(() => validity(sql)).toEqual([{ indisvalid: false }]);
  await database.query("INSERT INTO parts VALUES (-1)");
  await writer("COMMIT");
  await expect.poll(() => validity(sql)).toEqual([{ indisvalid: true }]);
});

test("an index whose build was cut off is made anew", async () => {
  const url = await newDatabase();
  await migrate(url, [TABLE]);
  const sql = await openSql(url);
  await expect(sql("CREATE UNIQUE INDEX CONCURRENTLY parts_by_n ON parts ((n % 2))")).rejects.toThrow();
  await migrate(url, [TABLE, INDEX]);
  await expect.poll(() => validity(sql)).toEqual([{ indisvalid: true }]);
});

test("a migration that waits for a table's lock lets its readers pass", async () => {
  const url = await newDatabase();
  await migrate(url, [TABLE]);
  const [holder, sql] = await Promise.all([openSql(url), openSql(url)]);
  await holder("BEGIN; SELECT FROM parts LIMIT 1");
  const migrating = migrate(url, [
    TABLE,
    { name: "colour", statements: ["ALTER TABLE parts ADD colour text"] },
  ]);
  await expect
    .poll(() => sql("SELECT FROM pg_locks WHERE relation = 'parts'::regclass AND NOT granted"))
    .toHaveLength(1);
  expect(await sql("SELECT n FROM parts LIMIT 1")).toEqual([{ n: 1 }]);
  await holder("COMMIT");
  expect(await (await migrating).query("SELECT colour FROM parts LIMIT 1")).toEqual([{ colour: null }]);
});
