import { expect } from "vitest";
import { API_KEY } from "../support/app.js";
import { startShop } from "../support/shop.js";
import { openKit, startRedis } from "../support/stores.js";
import { startCluster, startSentinelGroup } from "../topology/servers.js";
import { accessibilityFaults } from "./accessibility.js";
import { openDashboard, test } from "./page.js";
import { fillScreens } from "./screens.js";

const WIDE = { width: 1280, height: 800 };
const NARROW = { width: 360, height: 640 };

// Each has an external Postgres, and another look, so that the four cover contrast and layout in all.
const DEPLOYMENTS = [
  { name: "two servers", start: undefined, colorScheme: "light", viewport: WIDE },
  { name: "a Cluster", start: startCluster, colorScheme: "dark", viewport: WIDE },
  { name: "Sentinel", start: startSentinelGroup, colorScheme: "light", viewport: NARROW },
  {
    name: "a Redis without CONFIG",
    start: () => startRedis({ "rename-command": 'CONFIG ""' }),
    colorScheme: "dark",
    viewport: NARROW,
  },
];

test.for(DEPLOYMENTS)(
  "on $name, every screen loads, fits and is accessible, and a job is retried",
  { timeout: 300_000 },
  async ({ start, colorScheme, viewport }) => {
    const kit = openKit(start && { redis: (await start()).url, timeoutMs: 10_000 });
    const service = await startShop({ kit, onError() {} });
    const screens = await fillScreens(service);
    const { page, button, enter, sees, visit } = await openDashboard(service.url, {
      key: null,
      colorScheme,
      viewport,
    });
    async function check(name: string) {
      await expect.poll(() => page.getByText("Loading…").count()).toBe(0);
      expect.soft(await page.getByRole("alert").allTextContents(), name).toEqual([]);
      expect.soft(await page.evaluate("document.documentElement.scrollWidth"), name).toBe(viewport.width);
      expect.soft(await accessibilityFaults(page), name).toEqual([]);
    }

    await sees("Enter an API key");
    await check("sign-in");
    await enter("API key", API_KEY);
    await sees("All stores up");
    for (const [view, params, shows] of screens) {
      await visit(view, params);
      await sees(shows);
      await check(page.url());
    }

    await visit("import");
    const buffer = Buffer.from("sku,name,price\nFL-001,Flour,31.50\nFL-009,Spelt,ask");
    await page
      .getByLabel("Excel or CSV file")
      .setInputFiles({ name: "list.csv", mimeType: "text/csv", buffer });
    await button("Import 1 product").waitFor();
    await check("a preview");
    await button("Import 1 product").click();
    await check("a confirmation");

    await visit("queues", { name: "mail", tab: "settings" });
    await button("Change limits").click();
    await check("a form in a dialog");

    await visit("queues", { name: "mail", state: "dead" });
    await button("Retry").click();
    await sees("No dead jobs");
  },
);
