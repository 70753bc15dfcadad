import { once } from "node:events";
import { connect } from "node:net";
import express from "express";
import { expect, onTestFinished, test } from "vitest";
import { concurrencyLimit } from "../../routes/index.js";
import { gate } from "../support/gate.js";
import { openKit, openKits } from "../support/stores.js";
import { startAlone, waiting } from "./support.js";

const byTenant = { name: "exports", limit: 2, key: (req) => req.query.tenant };

async function serve(kit, options = {}) {
  const slow = gate();
  const app = express().use(concurrencyLimit(kit, { ...byTenant, ...options }));
  app.get("/slow", (_req, res) => slow.wait().then(() => res.send("done")));
  app.get("/quick", (_req, res) => res.send("done"));
  app.get("/broken", () => Promise.reject(new Error("broken")));
  const server = app.listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { slow, port, get: (path: string, init?) => fetch(`http://127.0.0.1:${port}${path}`, init) };
}

const inFlight = (kit, count: number) =>
  expect.poll(async () => (await kit.lock("concurrency:exports:acme").status()).holderCount).toBe(count);

test("a tenant's third request is refused on any instance, until one ends", async () => {
  const kits = openKits(2);
  const [a, b] = await Promise.all(kits.map((kit) => serve(kit)));
  const running = [a.get("/slow?tenant=acme"), b.get("/slow?tenant=acme")];
  await inFlight(kits[0], 2);
  const refused = await a.get("/quick?tenant=acme");
  expect([refused.status, refused.headers.get("Retry-After")]).toEqual([429, "1"]);
  expect(await refused.json()).toMatchObject({ code: "RATE_LIMITED", limit: 2 });
  expect((await a.get(`/quick?tenant=${"other".repeat(100)}`)).status).toBe(200);

  a.slow.open();
  await running[0];
  expect((await a.get("/broken?tenant=acme")).status).toBe(500);
  expect((await a.get("/quick?tenant=acme")).status).toBe(200);
  b.slow.open();
  await running[1];
  await inFlight(kits[0], 0);
});

test("a client that leaves frees its permits, those of pipelined requests too", async () => {
  const kit = openKit();
  const { port } = await serve(kit, { leaseMs: 600_000 });
  const socket = connect(port, "127.0.0.1");
  socket.write("GET /slow?tenant=acme HTTP/1.1\r\nHost: shop\r\n\r\n".repeat(2));
  await inFlight(kit, 2);
  socket.destroy();
  await inFlight(kit, 0);
});

test("with waitMs a request waits for its turn, and leaves the line with its client", async () => {
  const kit = openKit();
  const { get, slow } = await serve(kit, { limit: async () => 1, waitMs: 60_000 });
  const lock = kit.lock("concurrency:exports:acme");
  const first = get("/slow?tenant=acme");
  await slow.entered;
  const leaving = new AbortController();
  get("/quick?tenant=acme", { signal: leaving.signal }).catch(() => undefined);
  const third = get("/quick?tenant=acme");
  await waiting(lock, 2);
  leaving.abort();
  await waiting(lock, 1);
  slow.open();
  expect([(await first).status, (await third).status]).toEqual([200, 200]);
});

test("while Redis is away, onOutage decides", async () => {
  const { proxy, kit } = await startAlone({ timeoutMs: 200 });
  const apps = await Promise.all([serve(kit), serve(kit, { onOutage: "refuse" })]);
  proxy.cut();
  const replies = await Promise.all(apps.map(({ get }) => get("/quick")));
  expect(replies.map((reply) => reply.status)).toEqual([200, 503]);
});

test("a key that gives an object fails its request, since all tenants would share one count", async () => {
  const { get } = await serve(openKit(), { key: () => ({ id: 1 }) });
  const reply = await get("/quick");
  expect([reply.status, await reply.text()]).toEqual([500, expect.stringContaining("key must give")]);
});

test.each([{ max: 5 }, { limit: 0 }, { name: undefined }, { key: "tenant" }])("%o is refused", (bad) => {
  expect(() => concurrencyLimit(openKit(), { ...byTenant, ...bad })).toThrow(Object.keys(bad)[0]);
});
