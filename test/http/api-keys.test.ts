import { setTimeout as pause } from "node:timers/promises";
import fc from "fast-check";
import { pino } from "pino";
import { expect, test } from "vitest";
import { Scopes } from "../../routes/http/keys/scopes.js";
import { API_KEY, clientFor, startApp } from "../support/app.js";
import { openStream } from "../support/event-stream.js";
import { openKit, openKits, startRedis } from "../support/stores.js";

const bearer = (key: string) => ({ Authorization: `Bearer ${key}` });
const inMs = (ms: number) => new Date(Date.now() + ms).toISOString();

async function keyWith({ api, url }, scopes: string[], more = {}) {
  const { body } = await api
    .post("/v1/api-keys")
    .send({ name: "tester", scopes, ...more })
    .expect(201);
  return { ...clientFor(url, bearer(body.key)), id: body.id, key: body.key };
}

test("a key is shown once, works on every instance, and only its digest is stored", async () => {
  const [a, b] = await Promise.all(openKits(2).map((kit) => startApp({ kit })));
  const made = await a.api
    .post("/v1/api-keys")
    .send({ name: "reports", scopes: ["queues:read"] })
    .expect(201);
  const { key, ...listed } = made.body;
  expect(listed).toMatchObject({ name: "reports", createdBy: "API_KEYS entry 1", expiresAt: null });
  await b.api.get("/v1/api-keys").expect(200, { items: [listed], next: null });
  await b.api.get(`/v1/api-keys/${listed.id}`).expect(200, listed);
  await clientFor(b.url, bearer(key)).get("/v1/queues/any").expect(200);
  await clientFor(b.url, bearer(key))
    .get("/v1/api-key")
    .expect(200, { name: "reports", scopes: ["queues:read"], expiresAt: null });
  await clientFor(b.url, bearer(key.replace(/.{43}$/, "x".repeat(43))))
    .get("/v1/queues/any")
    .expect(401);
  const stored = JSON.stringify(await a.kit.apiKeys.read(listed.id));
  expect(stored).toContain("digest");
  expect(stored).not.toContain(key.slice(-43));
});

test("keys are listed in pages, each once", async () => {
  const app = await startApp();
  const ids = [];
  for (let count = 0; count < 3; count++) ids.push((await keyWith(app, ["*"])).id);
  const first = (await app.api.get("/v1/api-keys?limit=2")).body;
  const second = (await app.api.get(`/v1/api-keys?cursor=${first.next}`)).body;
  expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ids.sort());
});

test("a key that is revoked or expires stops on another instance, with its stream and its long poll", async () => {
  const [a, b] = await Promise.all(openKits(2).map((kit) => startApp({ kit })));
  const scopes = ["notifications:read", "queues:write"];
  const [revoked, expiring, kept] = await Promise.all(
    [{}, { expiresAt: inMs(1_500) }, {}].map((more) => keyWith(b, scopes, more)),
  );
  const streams = await Promise.all(
    [revoked, expiring, kept].map(({ key }) =>
      openStream(`${b.url}/v1/notifications/ann/stream`, bearer(key)),
    ),
  );
  const poll = revoked
    .post("/v1/queues/idle/reserve")
    .send({ waitMs: 30_000 })
    .then(({ body }) => body.items ?? []);

  await a.api.delete(`/v1/api-keys/${revoked.id}`).expect(204);
  await pause(500);
  await revoked.get("/v1/notifications/ann").expect(401);
  await Promise.all([streams[0].ended, streams[1].ended]);
  expect(await poll).toEqual([]);
  await expiring.get("/v1/notifications/ann").expect(401);
  await a.kit.notifications.publish("ann", "still here");
  await streams[2].gets("still here");
  expect((await a.api.get("/v1/api-keys")).body.items.map(({ id }) => id)).toEqual([kept.id]);
});

test("while Redis is away, a key of API_KEYS works, and a stored one gets 503 and not 401", async () => {
  const redis = await startRedis();
  const app = await startApp({ kit: openKit({ redis: redis.url, onError() {} }) });
  const stored = await keyWith(app, ["*"]);
  await redis.kill();
  await app.api.get("/v1/cache/stats").expect(200);
  await stored.get("/v1/cache/stats").expect(503);
});

test("a scope can name one resource or a prefix, in API_KEYS too", async () => {
  const app = await startApp({ apiKeys: [API_KEY, "fixed:queues:write:mail+leaderboards:read:season-*"] });
  for (const name of ["season-1", "seasons"]) await app.api.put(`/v1/leaderboards/${name}`).send({});
  const stored = await keyWith(app, ["queues:write:mail", "leaderboards:read:season-*"]);
  for (const client of [stored, clientFor(app.url, bearer("fixed"))]) {
    await client.post("/v1/queues/m%61il/jobs").send({ data: 1 }).expect(201);
    const refused = await client.post("/v1/queues/mail2/jobs").send({ data: 1 }).expect(403);
    expect(refused.body.detail).toContain('queues:write for "mail2"');
    await client.get("/v1/queues/mail").expect(403);
    await client.get("/v1/leaderboards/season-1").expect(200);
    await client.get("/v1/leaderboards/seasons").expect(403);
  }
});

test("a cache scope names entries, and tags need the whole area", async () => {
  const client = await keyWith(await startApp(), ["cache:read:page:*", "cache:write:page:*"]);
  await client.post("/v1/cache/entries/page:1/acquire").send({}).expect(201);
  await client.get("/v1/cache/entries/page:1").expect(404);
  await client.get("/v1/cache/entries/user:1").expect(403);
  await client.delete("/v1/cache/tags/page:1").expect(403);
});

test("no key can make a stronger one, or one that outlasts it", async () => {
  const app = await startApp();
  const expiresAt = inMs(3_600_000);
  const maker = await keyWith(app, ["api-keys:write", "metrics:read", "leaderboards:read:season-*"], {
    expiresAt,
  });
  const make = (scopes: string[], more = {}) =>
    maker.post("/v1/api-keys").send({ name: "child", scopes, ...more });
  for (const scope of [
    "*",
    "leaderboards:read",
    "leaderboards:read:s*",
    "leaderboards:write:season-1",
    "metrics:read",
  ])
    await make([scope]).expect(403);
  for (const later of [null, inMs(7_200_000)])
    await make(["api-keys:write"], { expiresAt: later }).expect(403);
  const { body } = await make(["leaderboards:read:season-2*", "metrics:read"]).expect(201);
  expect(body).toMatchObject({ expiresAt, createdBy: "tester" });
});

test("a scope that is covered allows nothing that its maker's do not", () => {
  const name = fc.string({ unit: fc.constantFrom("a", "b", ":"), minLength: 1, maxLength: 2 });
  const pattern = fc.oneof(
    fc.constantFrom("", ":*"),
    name.map((text) => `:${text}`),
    name.map((text) => `:${text}*`),
  );
  const action = fc.constantFrom("read", "write", "work");
  const scope = fc.tuple(action, pattern).map(([verb, rest]) => `queues:${verb}${rest}`);
  const may = (scopes: Scopes, verb: string, queue?: string) =>
    scopes.allows(`queues:${verb}`, queue) ||
    (verb === "work" && scopes.allows("queues:read", queue) && scopes.allows("queues:write", queue));
  fc.assert(
    fc.property(
      fc.array(scope),
      scope,
      action,
      fc.option(name, { nil: undefined }),
      (held, asked, verb, queue) => {
        const maker = new Scopes(held);
        return !maker.covers(asked) || !may(new Scopes([asked]), verb, queue) || may(maker, verb, queue);
      },
    ),
    { seed: 17, numRuns: 3_000 },
  );
});

test.each([
  [{ scopes: [] }, "scopes"],
  [{ scopes: ["queues:read", "queue:read"] }, "scopes.1"],
  [{ scopes: ["queues:read:"] }, "scopes.0"],
  [{ scopes: ["queues:read:*-eu"] }, "scopes.0"],
  [{ scopes: ["orders:work"] }, "scopes.0"],
  [{ scopes: ["metrics:read:mail"] }, "scopes.0"],
  [{ expiresAt: "2020-01-01T00:00:00Z" }, "expiresAt"],
  [{ expiresAt: "tomorrow" }, "expiresAt"],
  [{ name: "" }, "name"],
])("%j makes no key, and names %s", async (bad, field) => {
  const { api } = await startApp();
  const { body } = await api
    .post("/v1/api-keys")
    .send({ name: "a", scopes: ["*"], ...bad })
    .expect(400);
  expect(body.errors).toMatchObject([{ field }]);
  expect((await api.get("/v1/api-keys")).body.items).toEqual([]);
});

test("administrative changes are logged with the key's name, and no secret is", async () => {
  const lines = [];
  const app = await startApp({ logger: pino({}, { write: (line) => lines.push(JSON.parse(line)) }) });
  const operator = await keyWith(app, ["*"], { name: "on call" });
  await operator.post("/v1/queues/mail/jobs").send({ data: 1 }).expect(201);
  await operator.delete("/v1/queues/mail").expect(204);
  await app.api.delete(`/v1/api-keys/${operator.key}`).expect(204);
  await app.api.get(`/v1/api-keys/${operator.id}`).expect(404);
  expect(lines.filter((line) => line.audit)).toMatchObject([
    { keyName: "API_KEYS entry 1", route: "POST /v1/api-keys", details: { name: "on call", scopes: ["*"] } },
    {
      keyName: "on call",
      keyId: operator.id,
      route: "DELETE /v1/queues/{name}",
      status: 204,
      details: { params: { name: "mail" } },
    },
    { route: "DELETE /v1/api-keys/{id}", details: { params: { id: operator.id } } },
  ]);
  expect(JSON.stringify(lines)).not.toContain(operator.key);
});
