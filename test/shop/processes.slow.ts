import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { API_KEY } from "../support/app.js";
import { stopChild } from "../support/child.js";
import { startService } from "../support/processes.js";
import { openShop } from "../support/shop.js";
import { newPrefix, openKit } from "../support/stores.js";
import { flour, messagesOf, pendingEffects, stockUp } from "./fixtures.js";
import { tapDatabase } from "./wire.js";

/** Real processes of the service on one empty catalog, and a shop of the test's own beside them. */
async function startFleet(count: number, env: Record<string, string> = {}) {
  const prefix = newPrefix();
  const { shop, kit, database } = await openShop({ kit: openKit({ prefix }) });
  const tap = await tapDatabase(database);
  const settings = { KEY_PREFIX: prefix, DATABASE_URL: tap.url, RATE_LIMIT_MAX: "100000", ...env };
  const services = await Promise.all(Array.from({ length: count }, () => startService(settings)));
  const readTogether = (times: number, category: string) =>
    Promise.all(
      Array.from({ length: times }, async (_, index) => {
        const reply = await fetch(`${services[index % count].url}/v1/products?category=${category}`);
        const { items, code } = await reply.json();
        return { status: reply.headers.get("cache-status"), count: items?.length ?? code };
      }),
    );
  // Opens the sockets, so that the measured requests arrive together.
  const connect = (times: number) =>
    Promise.all(
      Array.from({ length: times }, (_, index) =>
        fetch(`${services[index % count].url}/healthz`).then((reply) => reply.text()),
      ),
    );
  return { shop, kit, tap, services, readTogether, connect };
}

test("over 4 processes, 500 requests for a cold page send one query, and so do 300 across an expiry", async () => {
  const ageing = { CATALOG_JITTER_MS: "0", CATALOG_REFRESH_AHEAD_MS: "0" };
  const { shop, kit, tap, readTogether, connect } = await startFleet(4, ageing);
  await connect(500);
  await stockUp(shop, "flour", 20);
  tap.slowDown(200);
  tap.reads = 0;
  const cold = await readTogether(500, "flour");
  expect(cold.map(({ count }) => count)).toEqual(Array(500).fill(20));
  expect(cold.filter(({ status }) => status.endsWith("stored"))).toHaveLength(1);
  expect(tap.reads).toBe(1);

  await stockUp(shop, "sugar", 5);
  // A short-lived page is put in place, so that only this one can expire during the test.
  const brief = await openShop({
    kit,
    database: tap.url,
    catalog: { ttlMs: 600, jitterMs: 0, refreshAheadMs: 0 },
  });
  await brief.shop.catalog.list({ category: "sugar" });
  tap.reads = 0;
  const replies = [];
  while (tap.reads === 0) replies.push(readTogether(await pause(20, 10), "sugar"));
  replies.push(readTogether(300, "sugar"));
  expect(new Set((await Promise.all(replies)).flat().map(({ count }) => count))).toEqual(new Set([5]));
  expect(tap.reads).toBe(1);
}, 180_000);

test("300 dealers after 200 units, with one of two instances killed midway: 200 orders, each effect once", async () => {
  const { shop, kit, services } = await startFleet(2);
  await shop.catalog.put("A", { ...flour, stock: 200 });
  const dealers = Array.from({ length: 300 }, (_, index) => `dealer${index}`);
  let answered = 0;
  let cutOff = 0;
  const place = async (userId: string, instance: number) => {
    const reply = await fetch(`${services[instance].url}/v1/orders`, {
      method: "POST",
      headers: {
        Authorization: `Bearer ${API_KEY}`,
        "Content-Type": "application/json",
        "Idempotency-Key": userId,
      },
      body: JSON.stringify({ userId, items: [{ sku: "A", quantity: 1 }] }),
    })
      .then(async (reply) => ({ status: reply.status, body: await reply.json() }))
      .catch(() => void cutOff++);
    if (!reply || reply.status === 503) return place(userId, 1);
    if (instance === 0 && ++answered === 40) await stopChild(services[0].child);
    return reply;
  };
  const replies = await Promise.all(dealers.map((userId, index) => place(userId, index % 2)));

  expect(cutOff).toBeGreaterThan(0);
  expect(replies.filter(({ status }) => status === 409)).toHaveLength(100);
  const ids = replies
    .filter(({ status }) => status === 201)
    .map(({ body }) => body.id)
    .sort();
  expect(ids).toHaveLength(200);
  expect((await shop.orders.list({ limit: 1_000 })).items.map(({ id }) => id).sort()).toEqual(ids);
  await expect.poll(() => pendingEffects(shop)).toBe(0);
  expect((await shop.catalog.get("A")).stock).toBe(0);
  expect((await kit.leaderboard("bestsellers").get("A")).score).toBe(200);
  const jobs = await kit.queue("fulfilment").listJobs({ state: "waiting", limit: 1_000 });
  expect(jobs.items.map(({ data }) => data.orderId).sort()).toEqual(ids);
  expect(await Promise.all(dealers.map((userId) => messagesOf(kit, userId)))).toEqual(
    replies.map(({ status, body }) => (status === 201 ? [{ type: "order.placed", orderId: body.id }] : [])),
  );
}, 180_000);
