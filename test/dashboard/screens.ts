const PRODUCTS = [
  ["FL-001", "Strong white flour, 25 kg", "30.99", "flour", 120],
  ["FL-002", "Rye flour, 10 kg", "18.50", "flour", 0],
  ["SU-001", "Caster sugar, 25 kg", "27.40", "sugar", 64],
];

/** A screen's view and parameters, and a text that it shows once it has loaded. */
export type Screen = [view: string, params: Record<string, string>, shows: string | RegExp];

async function fillShop({ api, kit, shop }): Promise<Screen[]> {
  for (const [sku, name, price, category, stock] of PRODUCTS) {
    await api
      .put(`/v1/products/${sku}`)
      .send({ name, price, category, stock, tags: ["bulk"] })
      .expect(201);
  }
  await kit.queue("fulfilment").add({ orderId: "earlier" });
  await kit.queue("fulfilment").configure({ maxLength: 1 });
  const { id } = await shop.orders.place({
    userId: "user123",
    reference: "PO-8841",
    items: [{ sku: "FL-001", quantity: 2 }],
  });
  return [
    ["catalog", { q: "flour" }, "Rye flour"],
    ["catalog", { sku: "SU-001" }, /^64$/],
    ["import", {}, "The preview appears here"],
    ["orders", {}, "PO-8841"],
    ["orders", { id }, "Strong white flour"],
    ["outbox", {}, "QUEUE_FULL"],
  ];
}

async function fillQueues({ kit }): Promise<Screen[]> {
  const mail = kit.queue("mail");
  const dead = await mail.add({ to: "user123" }, { name: "receipt", group: "acme", maxAttempts: 1 });
  const worker = mail.work(async (job) => {
    await job.step("render", () => ({ bytes: 2_048 }));
    await job.log("Connecting to the mail server");
    throw new Error("550 mailbox unavailable");
  });
  await mail.waitForResult(dead.id).catch(() => worker.close());
  await mail.add({ to: "user456" }, { group: "acme", delayMs: 3_600_000 });
  await mail.schedules.set("digest", { everyMs: 86_400_000 });
  const children = [1, 2].map((part) => ({ queue: "exports", data: { part } }));
  const flow = await kit.flows.add({ queue: "reports", data: { month: "2026-01" }, children });
  return [
    ["queues", {}, "Throughput"],
    ["queues", { name: "mail", state: "delayed" }, "user456"],
    ["queues", { name: "mail", state: "dead" }, "550 mailbox"],
    ["queues", { name: "mail", id: dead.id }, "Connecting to"],
    ["queues", { name: "reports", id: flow.id }, /^exports/],
    ["queues", { name: "mail", tab: "groups" }, "acme"],
    ["queues", { name: "mail", tab: "schedules" }, "digest"],
    ["queues", { name: "mail", tab: "charts" }, "Oldest job"],
    ["queues", { name: "mail", tab: "settings" }, "Retention"],
    ["queues", { name: "mial" }, "No such queue"],
  ];
}

async function fillTheRest({ api, kit, signIn }): Promise<Screen[]> {
  await api.put("/v1/leaderboards/season").send({ period: "month" }).expect(201);
  await api.post("/v1/leaderboards/season/scores").send({ member: "user123", score: 9_500 }).expect(200);
  await kit.limiters.define("login", { limits: [{ limit: 5, windowMs: 3_600_000 }] });
  await kit.limiter("login").consume("user123");
  await kit.lock("invoice-42").acquire({ leaseMs: 600_000 });
  await kit.notifications.publish("user456", { type: "greeting.sent" });
  await api
    .post("/v1/api-keys")
    .send({ name: "mail worker", scopes: ["queues:work:mail"] })
    .expect(201);
  const { sessionId } = await signIn("user123");
  return [
    ["leaderboards", {}, "season"],
    ["leaderboards", { name: "season" }, "9,500"],
    ["locks", {}, "invoice-42"],
    ["locks", { name: "invoice-42" }, "Nobody waits"],
    ["sessions", { userId: "user123" }, sessionId],
    ["sessions", { userId: "user123", session: sessionId }, "User data"],
    ["limiters", {}, "5 per 1 h"],
    ["limiters", { name: "login", subject: "user123" }, "4 of 5"],
    ["notifications", { channel: "user456" }, "greeting.sent"],
    ["eviction", {}, "Evicted keys"],
    ["keys", {}, "mail worker"],
    ["overview", {}, "Hit rate"],
  ];
}

/** Gives each screen something to show, and lists them all. */
export async function fillScreens(service): Promise<Screen[]> {
  return [...(await fillShop(service)), ...(await fillQueues(service)), ...(await fillTheRest(service))];
}
