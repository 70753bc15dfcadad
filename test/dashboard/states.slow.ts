import { once } from "node:events";
import { mkdtemp, rm, utimes, writeFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import express from "express";
import { describe, expect, onTestFinished, test } from "vitest";
import { createApp } from "../../routes/index.js";
import { API_KEY, SESSION_SECRET, startApp } from "../support/app.js";
import { hasBrowser } from "../support/browser.js";
import { gate } from "../support/gate.js";
import { startShop } from "../support/shop.js";
import { openKit, startRedis } from "../support/stores.js";
import { openDashboard } from "./page.js";

describe.skipIf(!hasBrowser)("the dashboard's states", () => {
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

  test("a confirmed action that fails says so, also once its dialog is closed", async () => {
    const { url, kit } = await startApp();
    await kit.queue("reports").add(1);
    const { page, button, dialog, sees } = await openDashboard(url, { failures: /net::ERR_/ });
    await page.goto(`${url}/#/queues?name=reports`);
    await button("Remove").click();
    const remove = dialog.getByRole("button", { name: "Remove" });
    await page.route("**/jobs/*", (route) => route.abort());
    await remove.click();
    await dialog.getByText("The service did not answer").waitFor();

    const slow = gate<void>();
    await page.route("**/jobs/*", (route) => slow.wait().then(() => route.abort()));
    await remove.click();
    await slow.entered;
    await page.keyboard.press("Escape");
    await dialog.waitFor({ state: "detached" });
    slow.open();
    await sees("Remove failed: Check that Corral is running");
  });

  test("an import says when its errors are not all listed, and when its file has changed since", async () => {
    const folder = await mkdtemp(join(tmpdir(), "corral-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const file = join(folder, "prices.csv");
    const bad = Array.from({ length: 1_001 }, (_, index) => `B${index},Salt,ask`);
    await writeFile(file, ["sku,name,price", "A,Flour,2.50", ...bad].join("\n"));
    await utimes(file, 1_000, 1_000);
    const { url } = await startShop();
    const { page, link, sees } = await openDashboard(url, { failures: /ERR_UPLOAD_FILE_CHANGED/ });
    await link("Import").click();
    await page.getByLabel("Excel or CSV file").setInputFiles(file);
    await sees("Only 1,000 problems are listed");

    await writeFile(file, "sku,name,price\nA,Flour,2.60");
    await page.getByText("Import 1 product").click();
    await page.locator("dialog").getByText("Import 1 product").click();
    await sees("The file has changed or moved");
  });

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
});
