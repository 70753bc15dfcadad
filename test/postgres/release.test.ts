import { expect, test } from "vitest";
import { effectsOf, flour, messagesOf, pendingEffects } from "../shop/fixtures.js";
import { startProxy } from "../support/fault-proxy.js";
import { hasRelease, openReleasedKit, openReleasedShop } from "../support/release.js";
import { openShop, openSql } from "../support/shop.js";
import { directUrl, newDatabase, newPrefix, openKit, startRedis } from "../support/stores.js";
import { jobsOf, openOutbox } from "./support.js";

const order = { userId: "u1", items: [{ sku: "A", quantity: 2 }] };

/** The settings of a toolkit that reaches Redis, and of one that cannot, so that its effects stay in the table. */
async function deployment() {
  const redis = await startRedis();
  const proxy = await startProxy(redis.url);
  proxy.cut();
  const prefix = newPrefix();
  return {
    database: directUrl(await newDatabase()),
    connected: { redis: redis.url, prefix, timeoutMs: 10_000 },
    cutOff: { redis: proxy.url, prefix, timeoutMs: 50, onError: () => undefined },
  };
}

test.skipIf(!hasRelease)(
  "an order that version 0.1 left undelivered is delivered, repeated and cancelled",
  async () => {
    const { database, connected, cutOff } = await deployment();
    const old = await openReleasedShop({ kit: openReleasedKit(cutOff), database });
    await old.catalog.put("A", { ...flour, stock: 5 });
    const placed = await old.orders.place(order, { idempotencyKey: "k" });
    await old.close();
    await (await openSql(database))("UPDATE corral_outbox SET due_at = now()");

    const { shop, kit } = await openShop({ kit: openKit(connected), database });
    await expect.poll(() => effectsOf(kit, "A", "u1")).toEqual({ units: 2, jobs: 1, messages: 1 });
    const read = await shop.orders.get(placed.id);
    expect(read).toMatchObject({ ...placed, status: "placed", reference: null, cancelledAt: null });
    expect(await shop.orders.place(order, { idempotencyKey: "k" })).toEqual(read);
    await shop.orders.cancel(placed.id);
    await expect.poll(() => effectsOf(kit, "A", "u1")).toEqual({ units: 0, jobs: 0, messages: 2 });
    expect((await shop.catalog.get("A")).stock).toBe(5);
  },
);

test.skipIf(!hasRelease)(
  "after a rollback, version 0.1 delivers a new order, and leaves what it would misread",
  async () => {
    const { database, connected, cutOff } = await deployment();
    const { shop, kit: unreachable } = await openShop({
      kit: openKit(cutOff),
      database,
      onError: () => undefined,
    });
    await shop.catalog.put("A", { ...flour, stock: 5 });
    const placed = await shop.orders.place(order, { idempotencyKey: "k" });
    await shop.orders.cancel(placed.id);
    const app = await openOutbox({ kit: unreachable, url: database });
    await app.commit((effects) => [
      effects.addJob("mail", 1, { priority: 3 }),
      effects.invalidate("invoice"),
    ]);
    await Promise.all([shop.close(), app.outbox.close()]);

    const kit = openKit(connected);
    const old = await openReleasedShop({ kit: openReleasedKit(connected), database });
    await expect.poll(() => pendingEffects(old)).toBe(5);
    expect(await effectsOf(kit, "A", "u1")).toEqual({ units: 2, jobs: 1, messages: 1 });
    expect((await old.orders.place(order, { idempotencyKey: "k" })).id).toBe(placed.id);
    await old.orders.place({ ...order, userId: "u2" });

    await openShop({ kit, database });
    await expect.poll(() => pendingEffects(old)).toBe(0);
    expect(await effectsOf(kit, "A", "u1")).toEqual({ units: 2, jobs: 1, messages: 2 });
    expect((await messagesOf(kit, "u1")).map(({ type }) => type)).toEqual([
      "order.placed",
      "order.cancelled",
    ]);
    expect(await jobsOf(kit, "mail")).toEqual([1]);
  },
);
