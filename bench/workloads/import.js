import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { createReadStream, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { findProgram, requireProgram } from "../../dist/src/local-servers/programs.js";
import { openShop, product } from "../fixtures/catalog.js";
import { measure, trialsOf } from "../harness/measure.js";

const CASE = "100,000 new rows";
const COPY = "psql's \\copy";
/** No tags: a file that `\copy` takes writes them in braces, and an import refuses that. */
const COLUMNS = ["sku", "name", "price", "category", "stock"];

const contenders = {
  Corral: (shop, path) => shop.files.import(createReadStream(path)),
  [COPY]: (_, path, databaseUrl) => {
    const psql = findProgram("psql") ?? join(dirname(realpathSync(requireProgram("postgres"))), "psql");
    const copy = `\\copy corral_products (${COLUMNS}) FROM '${path}' CSV HEADER`;
    return promisify(execFile)(psql, ["--no-psqlrc", "--command", copy, databaseUrl]);
  },
};

/** Both load the same file into the same empty table, with all of its indexes. */
async function load(context, contender) {
  const rows = Math.round(100_000 * Math.min(1, context.time));
  const folder = mkdtempSync(join(tmpdir(), "corral-import-"));
  try {
    const path = join(folder, "prices.csv");
    const lines = Array.from({ length: rows }, (_, number) => {
      const fields = product(number);
      return COLUMNS.map((column) => fields[column]).join();
    });
    writeFileSync(path, `${COLUMNS}\n${lines.join("\n")}\n`);
    const shop = await openShop(context);
    const { perSecond, nodeUs } = await measure(context, () =>
      contender(shop, path, context.databaseUrl).then(() => rows),
    );
    assert.deepEqual(await shop.database.query("SELECT count(*)::integer FROM corral_products"), [
      { count: rows },
    ]);
    return { perSecond, nodeUs };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const trials = trialsOf(CASE, contenders, load);

export const needsPostgres = true;

export const goals = [
  {
    work: "Time to import 100,000 rows into Postgres",
    atMost: 3,
    unit: "×",
    measure: (median) => ({
      peer: COPY,
      value: median(CASE, COPY, "perSecond") / median(CASE, "Corral", "perSecond"),
    }),
  },
];
