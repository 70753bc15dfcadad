import { once } from "node:events";
import { request } from "node:http";
import { PassThrough } from "node:stream";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { MAX_IMPORTS_AT_ONCE } from "../../src/shop/files/product-files.js";
import { API_KEY } from "../support/app.js";
import { openShop, openSql, startShop } from "../support/shop.js";

const upload = (api, file, query = "", type = "text/csv") =>
  api.post(`/v1/products/import${query}`).set("Content-Type", type).send(file);
const counts = (some) =>
  expect.objectContaining({ created: 0, updated: 0, unchanged: 0, skipped: 0, errors: [], ...some });
const manyRows = (count, price) =>
  Buffer.from(
    `sku,name,price\n${Array.from({ length: count }, (_, i) => `S${10_000 + i},Item,${price}\n`).join("")}`,
  );

async function untilBlocked(sql, statements = 1) {
  const waiting =
    "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
  await expect.poll(async () => (await sql(waiting)).length, { timeout: 15_000 }).toBe(statements);
}

test("of two lines with one SKU the last wins, and importing again changes nothing", async () => {
  const { api, shop } = await startShop();
  const file = 'sku,name,price\nA,Old,"1,200"\nB,Salt,2.50\nA,New,3\n';
  const errors = [{ line: 2, message: expect.stringContaining("line 4") }];
  expect((await upload(api, file).expect(200)).body).toEqual(counts({ created: 2, skipped: 1, errors }));
  expect(await shop.catalog.get("A")).toMatchObject({ name: "New", price: "3.00", tags: [], stock: null });
  expect((await upload(api, file).expect(200)).body).toEqual(counts({ unchanged: 2, skipped: 1, errors }));
});

test("one bad row rejects the file, unless skipInvalid; dryRun gives the same reply and writes nothing", async () => {
  const { api, shop } = await startShop();
  const file = "SKU,Name,Price\nA,Flour,8.20\nB,Salt,call us\n";
  const errors = [{ line: 3, column: "Price", message: 'The price "call us" is not a number.' }];
  for (const query of ["", "?dryRun=true"]) {
    expect((await upload(api, file, query).expect(422)).body).toMatchObject({
      code: "IMPORT_REJECTED",
      errors,
    });
  }
  const result = counts({ created: 1, skipped: 1, errors });
  expect((await upload(api, file, "?skipInvalid=true&dryRun=true").expect(200)).body).toEqual(result);
  expect(await shop.database.query("SELECT sku FROM corral_products")).toEqual([]);
  expect((await upload(api, file, "?skipInvalid=true").expect(200)).body).toEqual(result);
  expect(await shop.database.query("SELECT sku FROM corral_products")).toEqual([{ sku: "A" }]);
});

test("a misspelt dryRun is refused, and writes nothing", async () => {
  const { shop } = await openShop();
  const options = { skipInvalid: true, dryrun: true };
  await expect(shop.files.import(manyRows(1, 5), options)).rejects.toThrow(
    /dryrun is not one of the options/,
  );
  expect(await shop.catalog.get("S10000")).toBeNull();
});

test("a missing column leaves its field alone, and a blank cell clears it", async () => {
  const { api, shop } = await startShop();
  const flour = {
    name: "Flour",
    price: "8.20",
    category: "baking",
    tags: ["bio"],
    description: "Fine",
    stock: 5,
  };
  await shop.catalog.put("A", flour);
  expect((await upload(api, "sku,price\nA,9").expect(200)).body).toEqual(counts({ updated: 1 }));
  expect(await shop.catalog.get("A")).toEqual({ ...flour, sku: "A", price: "9.00" });
  expect((await upload(api, "sku,category,tags,description,stock\nA,,,,").expect(200)).body).toEqual(
    counts({ updated: 1 }),
  );
  expect(await shop.catalog.get("A")).toMatchObject({
    name: "Flour",
    category: null,
    tags: [],
    description: null,
    stock: null,
  });
});

test("a new SKU in a file without names undoes the chunks already written", async () => {
  const { api, shop } = await startShop();
  await shop.files.import(manyRows(1_500, 5));
  const file = `${manyRows(1_500, 6)}Z,Item,6`;
  const { body } = await upload(api, file, "?name=").expect(422);
  expect(body.errors).toEqual([{ line: 1_502, message: expect.stringContaining("no name column") }]);
  expect(await shop.database.query("SELECT DISTINCT price FROM corral_products")).toEqual([
    { price: "5.0000" },
  ]);
  expect((await upload(api, file, "?name=&skipInvalid=true")).body).toMatchObject({
    updated: 1_500,
    skipped: 1,
  });
});

test("an import reaches cached products, pages, categories and a cached 'not found'", async () => {
  const { shop } = await openShop();
  const view = async () => [
    (await shop.catalog.get("A"))?.price,
    (await shop.catalog.get("B"))?.price,
    (await shop.catalog.list({ category: "flour" })).items.map(({ sku }) => sku),
    (await shop.catalog.categories()).items.map(({ name }) => name),
  ];
  await shop.files.import(Buffer.from("sku,name,price,category\nA,a,10,Flour"));
  expect(await view()).toEqual(["10.00", undefined, ["A"], ["Flour"]]);
  await shop.files.import(Buffer.from("sku,name,price,category\nA,a,12,Sugar\nB,b,1,FLOUR"));
  expect(await view()).toEqual(["12.00", "1.00", ["B"], ["FLOUR", "Sugar"]]);
});

test("followers hear of the prices that an import lowers, and of no others", async () => {
  const { shop } = await openShop();
  await shop.files.import(Buffer.from("sku,name,price\nA,a,10\nB,b,10\nC,c,10"));
  await shop.files.import(Buffer.from("sku,name,price\nA,a,9.5\nB,b,11\nC,renamed,10\nD,d,1"));
  const jobs = await shop.database.query(
    "SELECT effect -> 'data' -> 'drops' AS drops FROM corral_outbox WHERE role = 'state'",
  );
  expect(jobs).toEqual([{ drops: [{ sku: "A", price: "9.50" }] }]);
});

test("a product that another writer creates or deletes meanwhile ends as the file has it", async () => {
  const { shop, database } = await openShop();
  const [writer, watcher] = [await openSql(database), await openSql(database)];
  await shop.catalog.put("A", { name: "old", price: 1 });
  await writer("BEGIN; DELETE FROM corral_products; INSERT INTO corral_products VALUES ('B', 'theirs', 1)");
  const importing = shop.files.import(Buffer.from("sku,name,price\nA,ours,2\nB,ours,2"));
  await untilBlocked(watcher);
  await writer("COMMIT");
  expect(await importing).toEqual(counts({ created: 1, updated: 1 }));
  expect(await watcher("SELECT name FROM corral_products")).toEqual([{ name: "ours" }, { name: "ours" }]);
});

test("two imports at once leave one file's prices, not a mix", async () => {
  const { shop, database } = await openShop();
  const [holder, watcher] = [await openSql(database), await openSql(database)];
  await shop.files.import(Buffer.from("sku,name,price\nA,a,1\nB,b,0"));
  await holder("BEGIN; SELECT FROM corral_products WHERE sku = 'B' FOR UPDATE");
  const first = shop.files.import(Buffer.from("sku,price\nA,2\nB,2"));
  await untilBlocked(watcher);
  const second = shop.files.import(Buffer.from("sku,price\nA,1\nB,1"));
  await untilBlocked(watcher, 2);
  await holder("COMMIT");
  await Promise.all([first, second]);
  expect(await watcher("SELECT DISTINCT price FROM corral_products")).toEqual([{ price: "1.0000" }]);
});

test("other work runs while a long file is read, and progress ends at 1 in each phase", async () => {
  const { shop } = await openShop();
  const steps = [];
  let turns = 0;
  const onProgress = (step) => {
    steps.push({ ...step, turns });
    setImmediate(() => turns++);
  };
  expect(await shop.files.import(manyRows(10_000, 5), { onProgress })).toEqual(counts({ created: 10_000 }));
  expect(steps.filter(({ fraction }) => fraction === 1).map(({ phase }) => phase)).toEqual([
    "reading",
    "writing",
  ]);
  expect(steps.filter(({ phase }) => phase === "reading").length).toBeGreaterThan(3);
  expect(steps.map((step) => step.turns)).toEqual(steps.map((_, index) => index));
});

test("an import that is stopped half way writes nothing", async () => {
  const { shop } = await openShop();
  const stop = new AbortController();
  const onProgress = ({ phase }) => phase === "writing" && stop.abort(new Error("enough"));
  await expect(shop.files.import(manyRows(2_500, 5), { signal: stop.signal, onProgress })).rejects.toThrow(
    "enough",
  );
  expect(await shop.database.query("SELECT sku FROM corral_products")).toEqual([]);
});

test("imports past the limit are told to come back, and an ended one frees its place", async () => {
  const { api, shop } = await startShop();
  const streams = Array.from({ length: MAX_IMPORTS_AT_ONCE }, () => new PassThrough());
  const waiting = streams.map((stream) => shop.files.import(stream));
  expect((await upload(api, "sku,name,price\nA,a,1").expect(503)).body.code).toBe("BUSY");
  for (const stream of streams) stream.destroy(new Error("cut"));
  await Promise.allSettled(waiting);
  await upload(api, "sku,name,price\nA,a,1").expect(200);
});

test("the charset comes from Content-Type, and the delimiter and decimal mark from the query", async () => {
  const { api, shop } = await startShop();
  const file = iconv.encode("sku\tname\tprice\nA\tCrème ’ €\t2,400", "windows-1252");
  expect((await upload(api, file).expect(422)).body.detail).toContain("windows-1252");
  await upload(api, file, "?delimiter=tab&decimal=,", 'Text/CSV; charset="Windows-1252"').expect(200);
  expect(await shop.catalog.get("A")).toMatchObject({ name: "Crème ’ €", price: "2.40" });
});

test("a request that is not a CSV upload is refused", async () => {
  const { api, guest } = await startShop();
  const file = "sku,name,price\nA,a,1";
  await upload(guest, file).expect(401);
  for (const type of ["application/json", "multipart/form-data; boundary=x", "text/csv; charset=klingon"]) {
    await upload(api, file, "", type).expect(415);
  }
  await upload(api, file).set("Content-Encoding", "gzip").expect(415);
  for (const query of ["?decimal=x", "?delimiter=ab", "?sku=", "?colour=red"])
    await upload(api, file, query).expect(400);
  await upload(api, "").expect(422);
});

test.each(["declared", "sent in chunks"])("a body past 100 MB, %s, gets 413 before it ends", async (how) => {
  const { url } = await startShop();
  const megabyte = Buffer.alloc(2 ** 20, "x");
  const length = how === "declared" ? { "Content-Length": 101 * megabyte.length } : {};
  const headers = { Authorization: `Bearer ${API_KEY}`, "Content-Type": "text/csv", ...length };
  const sending = request(`${url}/v1/products/import`, { method: "POST", headers }).on("error", () => {});
  for (let sent = 0; sent < (how === "declared" ? 1 : 101); sent++) sending.write(megabyte);
  const [reply] = await once(sending, "response");
  sending.destroy();
  expect(reply.statusCode).toBe(413);
});
