import { expect } from "vitest";
import { startApp } from "../support/app.js";
import { openKit, startRedis } from "../support/stores.js";
import { openDashboard, test } from "./page.js";

test("an outage is shown, and the view recovers by itself", async () => {
  const redis = await startRedis();
  const { url } = await startApp({ kit: openKit({ redis: redis.url }) });
  const { page, link, sees } = await openDashboard(url, { failures: /503/ });
  await redis.kill();
  await link("Leaderboards").click();
  await sees("Unavailable for now");
  await redis.start();
  await sees("No leaderboards yet");
  expect(await page.getByRole("alert").count()).toBe(0);
});

async function openOnOwnRedis() {
  const redis = await startRedis({ appendonly: "yes", appendfsync: "always" });
  const { url, kit } = await startApp({ kit: openKit({ redis: redis.url }) });
  await kit.queue("mail").add(1);
  return { redis, ...(await openDashboard(url, { failures: /503|net::ERR_/ })) };
}

test("the error of an action that failed in an outage goes when Redis is back", async () => {
  const { redis, page, button, sees, visit } = await openOnOwnRedis();
  await visit("notifications", { channel: "ann" });
  await sees(/^Live$/);
  await redis.kill();
  await sees("Not connected");
  await button("Send").click();
  await page.getByRole("region", { name: "Send" }).getByText("Unavailable for now").waitFor();
  await redis.start();
  await sees("All stores up");
  await sees(/^Live$/);
  await expect.poll(() => page.getByRole("alert").count()).toBe(0);
});

test("what could not be read again is marked as old", async () => {
  const { redis, page, column, sees, visit } = await openOnOwnRedis();
  const tiles = () => page.locator(".tiles").textContent();
  await expect.poll(tiles).toContain("Jobs waiting1");
  await visit("queues");
  await expect.poll(() => column("Queues", "Status")).toEqual(["Running"]);
  await redis.kill();
  await expect.poll(() => column("Queues", "Status")).toEqual(["Unknown"]);
  await sees("The state server does not answer");
  await visit("overview");
  await expect.poll(tiles).toContain("Jobs waiting–");
  await page.getByRole("region", { name: "Queue depth" }).getByText("Out of date").waitFor();
});

test("a server that is full or read-only is not shown as up", async () => {
  const { redis, sees } = await openOnOwnRedis();
  await redis.call("CONFIG", "SET", "maxmemory", 1);
  await sees("State full");
  await redis.call("CONFIG", "SET", "maxmemory", 0, "min-replicas-to-write", 1);
  await sees("State read-only");
  await redis.call("CONFIG", "SET", "min-replicas-to-write", 0);
  await sees("All stores up");
});
