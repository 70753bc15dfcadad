import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { exampleIn, runExample } from "../support/docs.js";
import { openKit, stores } from "../support/stores.js";

const run = (text: string, names: object) => runExample(exampleIn("docs/locks.md", text), { ...names });

test("the page's first example runs", async () => {
  const log = vi.fn();
  await run("report:", { createToolkit: () => openKit(), console: { log } });
  expect(log).toHaveBeenCalledWith("done");
});

test("the page's tryAcquire skips work that is under way", async () => {
  const kit = openKit();
  const skipped = vi.fn();
  const sync = vi.fn(() => run("nightly-sync", { kit, sync: skipped }));
  await run("nightly-sync", { kit, sync });
  expect([sync.mock.calls.length, skipped.mock.calls.length]).toEqual([1, 0]);
});

test("the page's WHERE refuses the write of a holder whose lease has passed on", async () => {
  const client = new pg.Client(stores.directPostgres);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`CREATE TEMP TABLE invoices (id int, total int, fence bigint NOT NULL DEFAULT 0);
    INSERT INTO invoices VALUES (1, 0)`);
  const kit = openKit();
  const paused = await kit.lock("invoice:1").acquire();
  await paused.release();
  await run("UPDATE invoices", { kit, pool: client, id: 1, total: 12 });

  const resumed = { lock: () => ({ run: (work) => work(paused) }) };
  await expect(run("UPDATE invoices", { kit: resumed, pool: client, id: 1, total: 10 })).rejects.toThrow(
    "later holder",
  );
  expect((await client.query("SELECT total FROM invoices")).rows).toEqual([{ total: 12 }]);
});
