import { describe, expect, test } from "vitest";
import { routeGroups } from "../../routes/groups.js";
import { areaOf, fullPath, permissionsOf, scopeOf, takesCookie, takesKey } from "../../routes/http/route.js";
import { createApp } from "../../routes/index.js";
import { createShop } from "../../src/shop/index.js";
import { API_KEY, clientFor, SESSION_SECRET, startApp } from "../support/app.js";
import { newDatabase, openKit } from "../support/stores.js";

const routes = routeGroups.flatMap((group) => group.routes);
const guarded = routes.filter((route) => route.access !== "public");
const scopes = [...new Set(guarded.filter(takesKey).flatMap(permissionsOf))];
const nameOf = (route) => `${route.method.toUpperCase()} ${fullPath(route)}`;
const bearer = (key: string) => ({ Authorization: `Bearer ${key}` });
const keyWithout = (scope: string) => `all-but-${scope.replace(":", "-")}`;

test("only the catalog's reads, health and the pages are public", () => {
  const open = routes.filter((route) => route.access === "public");
  expect(open.map(nameOf).sort()).toEqual([
    "GET /",
    "GET /docs",
    "GET /healthz",
    "GET /openapi.yaml",
    "GET /readyz",
    "GET /v1/categories",
    "GET /v1/products",
    "GET /v1/products/{sku}",
  ]);
});

test("every other route refuses a missing key, a wrong key, a wrong scope and another user's cookie", async ({
  onTestFinished,
}) => {
  const kit = openKit();
  const shop = await createShop({ kit, database: await newDatabase() });
  onTestFinished(() => shop.close());
  const partialKeys = scopes.map(
    (scope) =>
      `${keyWithout(scope)}:${scopes.filter((each) => each !== scope && !each.endsWith(":work")).join("+")}`,
  );
  const { url, guest, signIn } = await startApp({ kit, shop, apiKeys: [API_KEY, ...partialKeys] });
  const mallory = await signIn("mallory");
  const reachedByAnyUser: string[] = [];

  for (const route of guarded) {
    const status = async (client) =>
      (await client[route.method](fullPath(route).replace(/\{\w+\}/g, "alice"))).status;
    expect(await status(guest), nameOf(route)).toBe(401);
    expect(await status(clientFor(url, bearer(`${API_KEY}x`))), nameOf(route)).toBe(401);
    if (takesKey(route) && route.access !== "anyKey")
      expect(await status(clientFor(url, bearer(keyWithout(scopeOf(route))))), nameOf(route)).toBe(403);
    if (takesCookie(route) && !route.ownedBy) reachedByAnyUser.push(areaOf(route));
    else expect(await status(mallory), nameOf(route)).toBe(403);
  }
  // These act on the cookie's own user, or on channels granted to that user. Their own tests try another user's.
  expect([...new Set(reachedByAnyUser)].sort()).toEqual(["notifications", "orders", "session"]);
});

test("a scope allows its own area and direction", async () => {
  const { url } = await startApp({ apiKeys: "reader:queues:read+leaderboards:read, other" });
  await clientFor(url, bearer("reader")).get("/v1/queues/reports").expect(200);
  const refused = await clientFor(url, bearer("reader"))
    .post("/v1/queues/reports/jobs")
    .send({ data: 1 })
    .expect(403);
  expect(refused.body.detail).toContain("queues:write");
});

test("a key wins over a cookie, even a wrong key", async () => {
  const alice = await (await startApp()).signIn("alice");
  await alice.get("/v1/notifications/bob").set(bearer(API_KEY)).expect(200);
  await alice.get("/v1/notifications/alice").set(bearer("wrong")).expect(401);
});

test.each(["secret:queue:read", "secret:", "two words", "one,,two"])(
  "the key list %j is refused without being quoted",
  (apiKeys) => {
    expect(() => createApp({ kit: openKit(), apiKeys, sessionSecret: SESSION_SECRET })).toThrow(
      /^INVALID_SETTING(?!.*secret).*API_KEYS/,
    );
  },
);

describe("a write with the cookie", () => {
  test.each([
    [{}, 200],
    [{ "Sec-Fetch-Site": "same-origin" }, 200],
    [{ "Sec-Fetch-Site": "same-site", Origin: "https://blog.shop.example" }, 403],
    [{ "Sec-Fetch-Site": "cross-site", Origin: "https://shop.example" }, 200],
    [{ Origin: "https://other.example" }, 403],
    [{ Origin: "null" }, 403],
  ])("and the headers %j gets %i", async (headers, status) => {
    const alice = await (await startApp({ corsOrigins: ["https://shop.example"] })).signIn("alice");
    await alice
      .patch("/v1/session")
      .set(headers)
      .send({ userData: { theme: "dark" } })
      .expect(status);
    expect((await alice.get("/v1/session")).body.userData).toEqual(status === 200 ? { theme: "dark" } : {});
  });

  test("passes a preflight from a listed origin alone", async () => {
    const { url } = await startApp({ corsOrigins: ["https://shop.example"] });
    const allowed = async (origin: string) => {
      const headers = { Origin: origin, "Access-Control-Request-Method": "PATCH" };
      return (await fetch(`${url}/v1/session`, { method: "OPTIONS", headers })).headers.get(
        "access-control-allow-origin",
      );
    };
    expect(await allowed("https://shop.example")).toBe("https://shop.example");
    expect(await allowed("https://other.example")).toBeNull();
  });
});
