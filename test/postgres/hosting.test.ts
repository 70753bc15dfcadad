import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, chownSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { findProgram } from "../../src/local-servers/programs.js";
import { diagnoseDatabase } from "../../src/postgres/diagnosis.js";
import { SHOP_STEPS } from "../../src/shop/schema.js";
import { effectsOf, flour } from "../shop/fixtures.js";
import { freePort } from "../support/ports.js";
import { launchPostgres } from "../support/postgres-server.js";
import { openShop, openSql } from "../support/shop.js";
import { directUrl, newDatabase, openKits } from "../support/stores.js";
import { jobsOf, openOutbox, range } from "./support.js";

const order = { userId: "u1", items: [{ sku: "A", quantity: 1 }] };

const risksOf = async (url) =>
  (await diagnoseDatabase(url, SHOP_STEPS)).filter(({ level }) => level !== "ok");
const risk = (check, message, remedy) => [
  { check, level: "risk", message: expect.stringMatching(message), remedy: expect.stringMatching(remedy) },
];

async function newRole(url) {
  const role = `rows_${randomUUID().slice(0, 8)}`;
  const sql = await openSql(url);
  await sql(`CREATE ROLE ${role} LOGIN; REVOKE CREATE ON SCHEMA public FROM PUBLIC;
    REVOKE TEMPORARY ON DATABASE ${new URL(url).pathname.slice(1)} FROM PUBLIC`);
  const grant = () => sql(`GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO ${role}`);
  return { role, sql, grant, url: url.replace("corral@", `${role}@`) };
}

test("a role that can only read and write rows runs the shop and the outbox, and is told what it lacks", async () => {
  const database = directUrl(await newDatabase());
  const { role, sql, grant, url } = await newRole(database);
  await expect(openShop({ database: url })).rejects.toThrow(/INVALID_SETTING.*once as their owner/);
  expect(await risksOf(url)).toMatchObject(risk("schema", /may not apply/, /as the owner/));
  await (await openShop({ database })).shop.close();
  await grant();
  expect(await risksOf(url)).toEqual([]);

  const { shop, kit } = await openShop({ database: url });
  await shop.catalog.put("A", { ...flour, stock: 5 });
  const { id } = await shop.orders.place(order, { idempotencyKey: "k" });
  await expect.poll(() => effectsOf(kit, "A", "u1")).toEqual({ units: 1, jobs: 1, messages: 1 });
  await shop.orders.cancel(id);
  await (await openOutbox({ kit, url })).commit((effects) => effects.addJob("mail", 1));
  await expect.poll(() => jobsOf(kit, "mail")).toEqual([1]);

  await sql(`REVOKE INSERT ON corral_orders FROM ${role}`);
  await expect(shop.orders.place(order)).rejects.toThrow(/INVALID_SETTING.*corral_orders.*Grant/);
  expect(await risksOf(url)).toMatchObject(risk("grants", /corral_orders\.$/, /GRANT/));
});

test.each(["repeatable read", "serializable"])(
  "with %s as the default, instances start together and parallel orders all pass",
  async (level) => {
    const database = directUrl(await newDatabase());
    const name = new URL(database).pathname.slice(1);
    await (await openSql(database))(`ALTER DATABASE ${name} SET default_transaction_isolation = '${level}'`);
    const instances = await Promise.all(openKits(3).map((kit) => openShop({ kit, database })));
    const [{ shop, kit }] = instances;
    await shop.catalog.put("A", { ...flour, stock: 20 });
    await Promise.all(range(20).map((index) => instances[index % 3].shop.orders.place(order)));
    await expect.poll(() => effectsOf(kit, "A", "u1")).toEqual({ units: 20, jobs: 20, messages: 20 });

    // An app's own transaction keeps the level that the app chose.
    const { outbox } = await openOutbox({ kit, url: database });
    const { rows } = await outbox.transaction((tx) => tx.query("SHOW transaction_isolation"));
    expect(rows).toEqual([{ transaction_isolation: level }]);
  },
);

test.skipIf(!findProgram("openssl"))(
  "a fault of TLS is named with its remedy, and the remedies work",
  async () => {
    const postgres = await launchPostgres();
    onTestFinished(() => postgres.remove());
    const at = (settings) => `${postgres.url.replace("127.0.0.1", "localhost")}?${settings}`;
    await expect(openShop({ database: at("sslmode=require") })).rejects.toThrow(
      /INVALID_SETTING.*does not offer/,
    );

    const sql = await openSql(postgres.url);
    const [{ data_directory: folder }] = await sql("SHOW data_directory");
    const [key, certificate] = ["server.key", "server.crt"].map((name) => join(folder, name));
    const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost".split(
      " ",
    );
    execFileSync("openssl", [...request, "-keyout", key, "-out", certificate], { stdio: "ignore" });
    chownSync(key, statSync(folder).uid, statSync(folder).gid);
    chmodSync(key, 0o600);
    await sql("ALTER SYSTEM SET ssl = on");
    await sql("SELECT pg_reload_conf()");

    await expect
      .poll(() => risksOf(at("sslmode=require")))
      .toMatchObject(risk("connection", /certificate/, /sslrootcert/));
    await expect(openShop({ database: at("sslmode=require") })).rejects.toThrow(
      /INVALID_SETTING.*certificate/,
    );
    await expect(openShop({ database: at(`sslrootcert=${folder}/none`) })).rejects.toThrow(
      /INVALID_SETTING.*none/,
    );
    for (const remedy of ["sslmode=no-verify", `sslmode=verify-full&sslrootcert=${certificate}`]) {
      expect(await (await openShop({ database: at(remedy) })).shop.health()).toBe("up");
    }
  },
);

test("the diagnosis names a wrong URL, an absent server and a read-only one", async () => {
  const database = directUrl(await newDatabase());
  expect(await risksOf(database)).toEqual([]);
  expect(await risksOf("shop.db")).toMatchObject(risk("connection", /URL/, /postgres:/));
  expect(await risksOf("postgres://corral:a/b@127.0.0.1:x/shop")).toMatchObject(
    risk("connection", /URL/, /encode/),
  );
  expect(await risksOf(`${database}_missing`)).toMatchObject(risk("connection", /does not exist/, /Correct/));
  const absent = `postgres://corral@127.0.0.1:${await freePort()}/shop`;
  expect(await risksOf(absent)).toMatchObject(risk("connection", /ECONNREFUSED/, /Start it/));
  const name = new URL(database).pathname.slice(1);
  await (await openSql(database))(`ALTER DATABASE ${name} SET default_transaction_read_only = on`);
  expect(await risksOf(database)).toMatchObject(risk("writes", /read-only/, /primary/));
});
