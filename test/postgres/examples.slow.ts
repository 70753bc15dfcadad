import { spawn } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { API_KEY } from "../support/app.js";
import { printed } from "../support/child.js";
import { finished, ROOT, startNode } from "../support/processes.js";
import { openSql, startShop } from "../support/shop.js";
import { newDatabase, newPrefix, openKit, stores } from "../support/stores.js";

test.each(["pg", "knex", "drizzle"])("the example with %s commits its row and its job", async (library) => {
  const env = { REDIS_URL: stores.redis, KEY_PREFIX: newPrefix(), DATABASE_URL: await newDatabase() };
  const run = await finished(startNode(`examples/outbox-${library}.js`, [], env));
  expect(run).toMatchObject({ status: 0, stdout: "sent the receipt for invoice 1\n" });
  expect(await (await openSql(env.DATABASE_URL))("TABLE example_invoices")).toEqual([{ id: 1, paid: true }]);
});

function startCurlWorker(env) {
  const options = { cwd: ROOT, env: { ...env, PATH: process.env.PATH }, detached: true };
  const child = spawn("sh", ["examples/fulfilment-worker.sh"], options);
  // The whole group, so that its curl goes too.
  onTestFinished(() => void (child.exitCode === null && process.kill(-child.pid, "SIGKILL")));
  return child;
}

test.each([
  ["Node", (env) => startNode("examples/fulfilment-worker.js", [], env)],
  ["curl", startCurlWorker],
])("the %s worker marks an order as fulfilled, and packs none that was cancelled", async (_, start) => {
  const prefix = newPrefix();
  const { shop, kit, url } = await startShop({ kit: openKit({ prefix }) });
  await shop.catalog.put("A", { name: "Rye", price: 1 });
  const place = () => shop.orders.place({ userId: "u1", items: [{ sku: "A", quantity: 1 }] });
  const [kept, cancelled] = [await place(), await place()];
  await shop.orders.cancel(cancelled.id);
  await expect.poll(async () => (await shop.outbox.status()).pending).toBe(0);
  // As if a worker had taken the job just before the cancel.
  await kit.queue("fulfilment").add({ orderId: cancelled.id });

  const child = start({ REDIS_URL: stores.redis, KEY_PREFIX: prefix, API_KEY, CORRAL_URL: url });
  await printed(child, new RegExp(`^(?=.*packed order ${kept.id})(?=.*skipped order ${cancelled.id})`, "s"));
  expect((await shop.orders.list()).items.map(({ status }) => status)).toEqual(["cancelled", "fulfilled"]);
});
