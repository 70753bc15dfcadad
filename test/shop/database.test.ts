import { writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { launchPostgres } from "../support/postgres-server.js";
import { openShop, openSql } from "../support/shop.js";
import { directUrl, newDatabase } from "../support/stores.js";

test("instances that start together migrate once, and leave a table named products alone", async () => {
  const database = await newDatabase();
  const sql = await openSql(database);
  await sql("CREATE TABLE products AS SELECT 'mine' AS owner");
  const shops = await Promise.all([1, 2, 3, 4].map(() => openShop({ database })));
  for (const { shop } of shops) expect(await shop.health()).toBe("up");
  expect(await sql("SELECT version FROM corral_migrations")).toEqual([{ version: 1 }]);
  expect(await sql("SELECT * FROM products")).toEqual([{ owner: "mine" }]);
});

test("a database of a later version, one that does not exist and a malformed URL each stop the start", async () => {
  const { database } = await openShop();
  await (await openSql(database))("INSERT INTO corral_migrations VALUES (2)");
  await expect(openShop({ database })).rejects.toThrow(/INVALID_SETTING.*Upgrade/);
  await expect(openShop({ database: `${directUrl(database)}_missing` })).rejects.toThrow(
    /INVALID_SETTING.*does not exist/,
  );
  await expect(openShop({ database: "shop.db" })).rejects.toThrow(/INVALID_SETTING.*URL/);
});

test("a URL without the password that Postgres asks for stops the start", async () => {
  const postgres = await launchPostgres();
  onTestFinished(() => postgres.remove());
  const sql = await openSql(postgres.url);
  const [{ hba_file }] = await sql("SHOW hba_file");
  writeFileSync(hba_file, "host all all all scram-sha-256\nlocal all all scram-sha-256\n");
  await sql("SELECT pg_reload_conf()");
  await expect
    .poll(() => openShop({ database: postgres.url }).catch(String))
    .toMatch(/INVALID_SETTING.*password/);
});

test("a write that fails leaves neither its rows nor its effects", async () => {
  const { shop, database } = await openShop();
  await shop.catalog.put("A", { name: "Rye", price: 1, stock: 5 });
  await shop.catalog.put("B", { name: "Spelt", price: 1, stock: 1 });
  const items = ["A", "B"].map((sku) => ({ sku, quantity: 2 }));
  await expect(shop.orders.place({ userId: "u1", items })).rejects.toThrow("OUT_OF_STOCK");
  const sql = await openSql(database);
  expect(await sql("SELECT stock FROM corral_products ORDER BY sku")).toEqual([{ stock: 5 }, { stock: 1 }]);
  expect(await sql("SELECT effect FROM corral_outbox WHERE role = 'state'")).toEqual([]);
});
