import { expect } from "vitest";
import { startApp } from "../support/app.js";
import { openKit, startRedis } from "../support/stores.js";
import { openDashboard, test } from "./page.js";

test("a safe eviction change is applied at once, and a risky one only after its warning", async () => {
  const [state, cache] = await Promise.all([startRedis(), startRedis()]);
  const { url } = await startApp({
    kit: openKit({ redis: state.url, cacheRedis: cache.url, timeoutMs: 10_000 }),
  });
  const { page, link, dialog, sees, confirm } = await openDashboard(url, { failures: /409/ });
  async function apply(name: string, policy: string) {
    const card = page.getByRole("region", { name });
    await card.getByLabel("New policy").selectOption(policy);
    await card.getByLabel("Limit in MB").fill("64");
    await card.getByRole("button", { name: "Apply" }).click();
  }
  await link("Eviction").click();

  await apply("Cache server", "allkeys-lfu");
  await sees("of 64 MB");
  expect(await cache.call("CONFIG", "GET", "maxmemory-policy")).toContain("allkeys-lfu");

  await apply("State server", "allkeys-lru");
  await dialog.getByText(/sessions/i).waitFor();
  expect(await state.call("CONFIG", "GET", "maxmemory-policy")).toContain("noeviction");
  await confirm("Apply anyway");
  expect(await state.call("CONFIG", "GET", "maxmemory-policy")).toContain("allkeys-lru");
});

test("one shared server has its own words and policies, and a tight limit is warned of", async () => {
  const redis = await startRedis();
  const { url, api } = await startApp({ kit: openKit({ redis: redis.url, timeoutMs: 10_000 }) });
  const { page, enter, sees, confirm, visit } = await openDashboard(url);
  await visit("eviction");
  await page.getByRole("region", { name: "Redis server" }).waitFor();
  expect(await page.getByRole("region").count()).toBe(1);
  for (const policy of await page.getByRole("option").allTextContents()) {
    expect(await redis.call("CONFIG", "SET", "maxmemory-policy", policy)).toBe("OK");
  }
  await redis.call("CONFIG", "SET", "maxmemory-policy", "noeviction");
  await page.reload();

  const { usedMemoryBytes } = (await api.get("/v1/eviction")).body.state;
  await enter("Limit in MB, 0 for none", String(Math.ceil(usedMemoryBytes / 2 ** 20) + 2));
  await sees("This limit leaves little room");
  expect(await redis.call("CONFIG", "GET", "maxmemory")).toContain("0");
  await confirm("Apply anyway");
  expect(await redis.call("CONFIG", "GET", "maxmemory")).not.toContain("0");
});

test("a server without CONFIG shows its figures, and says why it takes no change", async () => {
  const redis = await startRedis({ "rename-command": 'CONFIG ""' });
  const { url } = await startApp({ kit: openKit({ redis: redis.url, timeoutMs: 10_000 }) });
  const { page, enter, sees, visit } = await openDashboard(url, { failures: /409/ });
  await visit("eviction");
  await sees("used, no limit");
  await enter("Limit in MB, 0 for none", "64");
  await page.getByRole("alert").getByText("CONFIG").waitFor();
});
