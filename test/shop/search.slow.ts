import { join } from "node:path";
import { expect, test } from "vitest";
import { EmbeddedDatabase } from "../../dist/cli/embedded/pglite.js";
import { tempFolder } from "../support/command.js";
import { hasRelease, openReleasedKit, openReleasedShop } from "../support/release.js";
import { openShop, openSql } from "../support/shop.js";
import { newDatabase, newPrefix, openKit, stores } from "../support/stores.js";
import { everyPage, SEARCHES, skus, stockForSearch } from "./fixtures.js";

const PATIENT = { timeout: 120_000 };
const manyRows = (count) =>
  Buffer.from(
    `sku,name,price\n${Array.from({ length: count }, (_, at) => `S${at},Crème ${at},1\n`).join("")}`,
  );

test("the embedded database searches and sorts alike, also during an import", PATIENT, async () => {
  const { shop } = await openShop({ database: await EmbeddedDatabase.open(join(tempFolder(), "data")) });
  await stockForSearch(shop);
  for (const [q, expected] of Object.entries(SEARCHES)) {
    expect([q, await everyPage(shop, { q, limit: 1 })]).toEqual([q, expected]);
  }
  const byName = ["FL-001", "FL-100", "BOX_L", "CR-1", "LA-1", "SU-1", "OL-1", "TE-1"];
  expect(await everyPage(shop, { sort: "name", limit: 3, maxPrice: 5 })).toEqual(byName);

  let meanwhile: Promise<unknown> | undefined;
  const onProgress = ({ phase }) => {
    if (phase === "writing") meanwhile ??= shop.catalog.list({ q: "crem", sort: "name" }).then(skus);
  };
  await shop.files.import(manyRows(3_000), { onProgress });
  expect(await meanwhile).toEqual(["CR-1"]);
});

test.skipIf(!hasRelease)(
  "the release's catalog gets its indexes, and what it writes then is found",
  PATIENT,
  async () => {
    const [database, prefix] = [await newDatabase(), newPrefix()];
    const released = await openReleasedShop({ kit: openReleasedKit({ prefix }), database });
    await released.files.import(manyRows(5_000));
    const { shop } = await openShop({ kit: openKit({ prefix }), database });
    const found = async (q) => skus(await shop.catalog.list({ q }));
    expect([await found("creme 4999"), await found("seker")]).toEqual([["S4999"], []]);

    const built =
      "SELECT FROM corral_schema_steps WHERE name LIKE 'corral_products_by_%' AND applied_at IS NOT NULL";
    await expect.poll(() => shop.database.query(built), PATIENT).toHaveLength(5);
    await released.catalog.put("NEW", { name: "Şeker", price: 1 });
    expect(await found("seker")).toEqual(["NEW"]);
  },
);

test.each(["LATIN1", "SQL_ASCII"])(
  "a database in %s still opens, and ignores the case of ASCII",
  async (encoding) => {
    const name = `test_${newPrefix().slice(5)}`;
    await (await openSql(stores.directPostgres))(
      `CREATE DATABASE ${name} ENCODING '${encoding}' TEMPLATE template0`,
    );
    const { shop } = await openShop({ database: stores.directPostgres.replace(/postgres$/, name) });
    await shop.catalog.put("A", { name: "Crème FLOUR", price: 1 });
    expect(skus(await shop.catalog.list({ q: "flour" }))).toEqual(["A"]);
  },
);
