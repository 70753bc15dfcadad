import { expect } from "vitest";
import { startApp } from "../support/app.js";
import { openDashboard, test } from "./page.js";

test("the overview charts the cache's traffic, queue depth and memory", async () => {
  const { url, kit } = await startApp();
  const { page } = await openDashboard(url);
  const legend = (name: string) => page.getByRole("region", { name }).locator(".u-legend").textContent();
  await expect.poll(() => legend("Queue depth")).toContain("Waiting0");

  const read = () => kit.cache.getOrLoad("price", async () => 10, { ttlMs: 60_000 });
  await kit.queue("a").addMany([{ data: 1 }, { data: 2 }]);
  await kit.queue("b").add(3);
  await Promise.all([read(), read(), read()]);
  await expect.poll(() => read().then(() => legend("Cache reads"))).toMatch(/Hits[1-9]/);
  await expect.poll(() => legend("Queue depth")).toContain("Waiting3");
  expect(await legend("Memory")).toMatch(/State[\d.]+ [kM]BCache[\d.]+ [kM]B/);
  expect(await page.locator(".tiles").textContent()).toContain(
    `Loads1Coalesced${kit.cache.stats().coalesced}`,
  );

  await page.reload();
  // A rate needs two samples, so one that is there at once was kept.
  expect(await legend("Cache reads")).toMatch(/Hits\d/);
});
