import { describe, expect, test } from "vitest";
import { startApp } from "../support/app.js";
import { hasBrowser } from "../support/browser.js";
import { startShop } from "../support/shop.js";
import { openKit, startRedis } from "../support/stores.js";
import { MARKUP, openDashboard } from "./page.js";

const named = encodeURIComponent(MARKUP);

describe.skipIf(!hasBrowser)("the dashboard's views", () => {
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
  });

  test("a file is previewed with its errors by line, imported on confirmation, and browsed", async () => {
    const { url, guest } = await startShop();
    const { page, link, button, dialog, rows, sees, enter, confirm } = await openDashboard(url, {
      failures: /422/,
    });
    await link("Catalog").click();
    await sees("No products yet");

    await link("Import a file").click();
    const flours = Array.from({ length: 30 }, (_, index) => `F${index + 10},Flour,2.50,flour`);
    const lines = [
      "sku,name,Trade price,category",
      `A/1,${MARKUP},9.99,${MARKUP}`,
      "B,Salt,<b>ask</b>,salt",
      ...flours,
    ];
    await page
      .getByLabel("Excel or CSV file")
      .setInputFiles({ name: "prices.csv", mimeType: "text/csv", buffer: Buffer.from(lines.join("\n")) });
    await sees(/Nothing was written\. Line 1/);
    await page.getByLabel("Price column").selectOption("Trade price");
    await expect
      .poll(() => rows("Errors by line"))
      .toEqual([["3", "Trade price", expect.stringContaining("<b>ask</b>")]]);
    await button("Import 31 products").click();
    expect((await guest.get("/v1/products")).body.items).toEqual([]);
    await confirm("Import 31 products");

    await link("Open the catalog").click();
    await expect.poll(() => rows("Products")).toHaveLength(25);
    await button("Next").click();
    await expect.poll(() => rows("Products")).toHaveLength(6);
    await enter("Category", MARKUP);
    await expect.poll(() => rows("Products")).toEqual([["A/1", MARKUP, MARKUP, "", "In stock", "9.99"]]);
    await link("A/1").click();
    await dialog.getByText("Not counted").waitFor();
  });

  test("a board shows its standings, one member, and a past period", async () => {
    const { url, api } = await startApp();
    await api.put(`/v1/leaderboards/${named}`).send({ period: "month" }).expect(201);
    const items = [
      { member: "alice", score: 0.12345 },
      { member: MARKUP, score: 9500, data: MARKUP },
    ];
    await api.post(`/v1/leaderboards/${named}/scores/batch`).send({ items }).expect(200);
    const { link, rows, enter, sees } = await openDashboard(url);
    await link("Leaderboards").click();
    await link(MARKUP).click();
    const alice = ["2", "alice", "–", "0.12345"];
    await expect.poll(() => rows("Standings")).toEqual([["1", MARKUP, `"${MARKUP}"`, "9,500"], alice]);
    await enter("Member", "alice");
    await expect.poll(() => rows("Standings")).toEqual([alice]);
    await enter("A date in the month", new Date(Date.now() - 40 * 86_400_000).toISOString().slice(0, 10));
    await sees("This member has no score here");
  });

  test("a job is inspected, retried and removed, and its queue paused, by keyboard", async () => {
    const { url, api, kit } = await startApp();
    const queue = kit.queue(MARKUP);
    const { id } = await queue.add({ note: MARKUP }, { maxAttempts: 1 });
    const [{ token }] = (await api.post(`/v1/queues/${named}/reserve`).send({})).body.items;
    await api.post(`/v1/queues/${named}/jobs/${id}/fail`).send({ token, error: MARKUP }).expect(200);
    const { page, link, button, sees } = await openDashboard(url);
    const focused = () => page.locator(":focus").textContent();
    await link("Queues").press("Enter");
    await link(MARKUP).press("Enter");
    await link("Dead 1").press("Enter");

    await link(id).press("Enter");
    await page.getByRole("region", { name: "Details" }).getByText(MARKUP, { exact: true }).waitFor();
    await link(`← ${MARKUP}`).press("Enter");

    await button("Pause queue").press("Enter");
    await button("Resume queue").click({ trial: true });
    await button("Retry").press("Enter");
    await sees("No dead jobs");
    expect(await queue.status()).toMatchObject({ paused: true, counts: { waiting: 1, dead: 0 } });

    await link("Waiting 1").press("Enter");
    await button("Remove").press("Enter");
    await expect.poll(focused).toBe("Cancel");
    await page.keyboard.press("Enter");
    await expect.poll(focused).toBe("Remove");
    expect(await queue.getJob(id)).toMatchObject({ id });
    for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
    await sees("No waiting jobs");
    expect(await queue.getJob(id)).toBeNull();
  });

  test("one of a user's sessions is ended, and then all, and a limit is reset", async () => {
    const { url, api, signIn } = await startApp();
    const [first, second, , other] = [
      await signIn(MARKUP),
      await signIn(MARKUP),
      await signIn(MARKUP),
      await signIn("bob"),
    ];
    await api
      .put("/v1/limiters/api")
      .send({ limits: [{ limit: 5, windowMs: 600_000 }] })
      .expect(201);
    await api.post("/v1/limiters/api/consume").send({ subject: MARKUP, cost: 5 }).expect(200);
    const { page, link, button, rows, enter, sees, confirm } = await openDashboard(url, {
      viewport: { width: 900, height: 720 },
    });

    await link("Sessions").click();
    await enter("User id", MARKUP);
    const end = page
      .getByRole("row", { name: first.sessionId })
      .getByRole("button", { name: "End", exact: true });
    // The table is wider than this window, and its buttons stay in sight.
    expect(await end.evaluate((element) => element.getBoundingClientRect().right)).toBeLessThan(900);
    await end.click();
    await confirm("End");
    await expect.poll(() => rows("Sessions")).toHaveLength(2);
    await first.get("/v1/session").expect(401);
    await second.get("/v1/session").expect(200);
    await button("End all sessions").click();
    await confirm("End all sessions");
    await sees("This user has no live session");
    await second.get("/v1/session").expect(401);
    await other.get("/v1/session").expect(200);

    await link("Limiters").click();
    await link("api").click();
    await enter("Subject", "..");
    await sees("A name cannot be . or ..");
    await enter("Subject", MARKUP);
    await sees("0 of 5");
    await button("Reset").click();
    await confirm("Reset");
    await sees("5 of 5");
    await api.post("/v1/limiters/api/consume").send({ subject: MARKUP }).expect(200);
  });

  test("a channel shows its history, what is sent, and what came while its stream was cut", async () => {
    const { url, kit, server } = await startApp();
    await kit.notifications.publish(MARKUP, "earlier");
    const { page, link, button, enter, sees } = await openDashboard(url, { failures: /net::ERR_/ });
    const messages = () => page.getByRole("region", { name: "Messages" }).locator("pre").allTextContents();
    await link("Notifications").click();
    await enter("Channel", MARKUP);
    await expect.poll(messages).toEqual(['"earlier"']);

    await page.getByLabel("Message, as JSON").fill("{oops");
    await button("Send").click();
    await sees("The message must be JSON");
    await page.getByLabel("Message, as JSON").fill(`"${MARKUP}"`);
    await button("Send").click();
    await sees("The message was sent");
    await expect.poll(messages).toEqual([`"${MARKUP}"`, '"earlier"']);

    server.closeAllConnections();
    await kit.notifications.publish(MARKUP, "a: meanwhile");
    await expect.poll(messages).toEqual(['"a: meanwhile"', `"${MARKUP}"`, '"earlier"']);
  });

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
});
