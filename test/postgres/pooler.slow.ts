import { describe, expect, test } from "vitest";
import { effectsOf, flour } from "../shop/fixtures.js";
import { hasPgBouncer } from "../support/pgbouncer.js";
import { openShop, openSql } from "../support/shop.js";
import { directUrl, newDatabase, openKits, startPgBouncer } from "../support/stores.js";
import { jobsOf, openOutbox, range } from "./support.js";

const one = (sku) => ({ userId: "u1", items: [{ sku, quantity: 1 }] });

describe.skipIf(!hasPgBouncer)("through PgBouncer in transaction mode", () => {
  test.each([{}, { default_pool_size: 2 }])(
    "with the settings %o, shops start together and sell",
    async (settings) => {
      const database = await startPgBouncer(await newDatabase(), settings);
      const instances = await Promise.all(openKits(3).map((kit) => openShop({ kit, database })));
      const [{ shop, kit }] = instances;
      await shop.files.import(Buffer.from("sku,name,price,stock\nA,Rye,10,60\n"));
      const orders = await Promise.all(
        range(60).map((index) => instances[index % 3].shop.orders.place(one("A"))),
      );
      await shop.orders.cancel(orders[0].id);
      await expect.poll(() => effectsOf(kit, "A", "u1")).toEqual({ units: 59, jobs: 59, messages: 61 });
      expect((await shop.catalog.get("A")).stock).toBe(1);
    },
  );

  test("an app's effects are found by polling, in order, and nothing is left on a shared connection", async () => {
    const url = await startPgBouncer(await newDatabase(), { default_pool_size: 1 });
    const { kit, pool, commit, pending } = await openOutbox({ url });
    for (const number of range(20)) await commit((effects) => effects.addJob("mail", number));
    await pending(0);
    expect(await jobsOf(kit, "mail")).toEqual(range(20));
    expect((await pool.query("SHOW statement_timeout")).rows).toEqual([{ statement_timeout: "0" }]);
    expect((await pool.query("SELECT pg_listening_channels()")).rows).toEqual([]);
  });

  test("a row that stays locked fails only its own orders, and leaves no backend waiting", async () => {
    const direct = directUrl(await newDatabase());
    const { shop } = await openShop({ database: await startPgBouncer(direct), databaseTimeoutMs: undefined });
    for (const sku of ["locked", "free"]) await shop.catalog.put(sku, { ...flour, stock: 1_000 });
    const [locker, sql] = await Promise.all([openSql(direct), openSql(direct)]);
    await locker("BEGIN; SELECT FROM corral_products WHERE sku = 'locked' FOR UPDATE");
    let codes: string[];
    void Promise.all(range(20).map(() => shop.orders.place(one("locked")).catch(({ code }) => code))).then(
      (all) => {
        codes = all;
      },
    );
    while (!codes)
      await Promise.all(
        range(9).map(() => shop.orders.place(one("free")).then(() => shop.catalog.changeStock("free", 1))),
      );
    expect(codes).toEqual(Array(20).fill("DATABASE_UNAVAILABLE"));
    const waiting =
      "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
    expect(await sql(waiting)).toEqual([]);
  });

  test("statement mode, which has no transactions, is refused at the start", async () => {
    const database = await startPgBouncer(await newDatabase(), { pool_mode: "statement" });
    await expect(openShop({ database })).rejects.toThrow(/INVALID_SETTING.*statement pooling/);
  });
});
