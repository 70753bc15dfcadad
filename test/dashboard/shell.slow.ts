import { once } from "node:events";
import type { AddressInfo } from "node:net";
import express from "express";
import { expect, onTestFinished } from "vitest";
import { createApp } from "../../routes/index.js";
import { API_KEY, SESSION_SECRET, startApp } from "../support/app.js";
import { openKit } from "../support/stores.js";
import { openDashboard, test } from "./page.js";

test("a wrong key is refused, and a narrow one is told which scope it lacks", async () => {
  const { url, kit } = await startApp({ apiKeys: [`${API_KEY}:queues:read`] });
  await kit.queue("reports").add(1);
  const { page, response, link, button, enter, sees } = await openDashboard(url, {
    key: null,
    failures: /40[13]/,
  });
  expect(response?.headers()["content-security-policy"]).toMatch(/^default-src 'self';(?!.*unsafe)/);
  await enter("API key", "wrong");
  await sees("does not accept this key");

  await enter("API key", API_KEY);
  await sees("lacks the scope cache:read");
  await page.getByRole("region", { name: "Queue depth" }).locator("canvas").waitFor();
  await link("Queues").click();
  await link("reports").click();
  await page.reload();
  await button("Pause queue").click();
  await sees("lacks the scope queues:write");
  await button("Close").click();

  await button("Forget key").click();
  await page.getByLabel("API key").waitFor();
  expect(await page.evaluate("sessionStorage.length + localStorage.length")).toBe(0);

  await page.evaluate(`sessionStorage.setItem("corral.key:/", "withdrawn")`);
  await page.reload();
  await sees("does not accept this key");
});

test("mounted under a path without the shop, every view fits a narrow, dark screen, and the API reference works", async () => {
  const kit = openKit();
  await kit.queue("q".repeat(256)).add("d".repeat(500));
  const corral = createApp({ kit, apiKeys: [API_KEY], sessionSecret: SESSION_SECRET });
  const server = express().use("/admin/corral", corral).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/admin/corral`;
  const { page, link, sees } = await openDashboard(url, {
    colorScheme: "dark",
    viewport: { width: 360, height: 640 },
  });
  expect(await page.evaluate("getComputedStyle(document.documentElement).backgroundColor")).toBe(
    "rgb(20, 19, 18)",
  );
  await sees("All stores up");
  expect(await link("Catalog").count()).toBe(0);

  for (const name of [
    "Overview",
    "Leaderboards",
    "Sessions",
    "Limiters",
    "Notifications",
    "Eviction",
    "Queues",
    "q".repeat(256),
  ]) {
    await link(name).click();
    await page.getByRole("heading", { name, level: 1 }).waitFor();
    await expect.poll(() => page.getByText("Loading…").count()).toBe(0);
    expect(await page.evaluate("document.documentElement.scrollWidth"), name).toBe(360);
  }

  await page.goto(`${url}/#/catalog`);
  await sees("This service runs without the shop");

  await link("API reference").click();
  await page.locator('[data-path="/healthz"]').click();
  expect(await page.evaluate("getComputedStyle(document.documentElement).colorScheme")).toBe("dark");
  await page.getByText("Try it out").click();
  const answered = page.waitForResponse(`${url}/healthz`);
  await page.getByText("Execute", { exact: true }).click();
  expect((await answered).status()).toBe(200);
});

test("a list's page is in the address, and a reload can still go back", async () => {
  const { url, kit } = await startApp();
  await kit.queue("q").addMany(Array.from({ length: 330 }, (_, index) => ({ data: index })));
  const { page, button, column, sees, visit } = await openDashboard(url);
  const data = async () => (await column("Jobs", "Data"))[0];
  await visit("queues", { name: "q" });
  for (let number = 1; number < 13; number++) {
    await expect.poll(data).toBe(String((number - 1) * 25));
    await button("Next").click();
  }
  await sees("Page 13");
  await page.reload();
  await sees("Page 13");
  await expect.poll(data).toBe("300");
  await button("Previous").click();
  await expect.poll(data).toBe("275");
});

test.for([
  ["sessions", "User id", {}],
  ["limiters", "Subject", { name: "corral:service" }],
  ["notifications", "Channel", {}],
  ["locks", "Lock", {}],
  ["queues", "Key", { name: "mail" }],
])("a look-up in %s points out a space after the name", async ([view, label, params]) => {
  const { url, kit } = await startApp();
  await kit.queue("mail").add(1);
  const { page, enter, link, sees, visit } = await openDashboard(url, { failures: /404/ });
  await visit(view, params);
  await enter(label, "ann ");
  await sees("has a space at its start or end");
  await link("Leave the space out").click();
  expect(page.url()).toMatch(/=ann(&|$)/);
  await link("Leave the space out").waitFor({ state: "detached" });
});
