import { expect } from "vitest";
import { startApp } from "../support/app.js";
import { MARKUP, openDashboard, test } from "./page.js";

test("a board shows its standings, one member, and a past period", async () => {
  const { url, api } = await startApp();
  await api
    .put(`/v1/leaderboards/${encodeURIComponent(MARKUP)}`)
    .send({ period: "month" })
    .expect(201);
  const items = [
    { member: "alice", score: 0.12345 },
    { member: MARKUP, score: 9500, data: MARKUP },
  ];
  await api
    .post(`/v1/leaderboards/${encodeURIComponent(MARKUP)}/scores/batch`)
    .send({ items })
    .expect(200);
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

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

async function startBoard() {
  const service = await startApp();
  await service.api.put("/v1/leaderboards/daily").send({ period: "day", keepPeriods: 7 }).expect(201);
  const submit = (items, more = {}) =>
    service.api
      .post("/v1/leaderboards/daily/scores/batch")
      .send({ items, ...more })
      .expect(200);
  return { ...service, submit };
}

test("a past period is named, an expired one says so, and the way back leads to the first page", async () => {
  const { url, submit } = await startBoard();
  const items = Array.from({ length: 30 }, (_, score) => ({ member: `m${score}`, score }));
  await submit(items);
  await submit(items, { at: daysAgo(2) });
  const { page, button, link, column, sees, visit } = await openDashboard(url);
  await visit("leaderboards", { name: "daily", at: daysAgo(30) });
  await sees("This period has expired");
  expect(await page.getByText("0 members").count()).toBe(0);
  await visit("leaderboards", { name: "daily", at: daysAgo(2) });
  await sees(
    `${new Date(daysAgo(2)).toLocaleDateString("en", { dateStyle: "long", timeZone: "UTC" })} (UTC) · 30 members`,
  );
  await button("Next").click();
  await expect.poll(() => column("Standings", "Rank")).toHaveLength(5);
  await link("Show current standings").click();
  await expect.poll(() => column("Standings", "Rank")).toHaveLength(25);
});

test("a search after a failed load keeps the period", async () => {
  const { url, submit } = await startBoard();
  await submit([{ member: "ann", score: 1 }], { at: daysAgo(2) });
  await submit([{ member: "ann", score: 2 }]);
  const { page, enter, column, sees, visit } = await openDashboard(url, { failures: /net::ERR_/ });
  await page.route("**/v1/leaderboards/**", (route) => route.abort());
  await visit("leaderboards", { name: "daily", at: daysAgo(2) });
  await sees("The service did not answer");
  await enter("Member", "ann");
  await page.unrouteAll();
  await expect.poll(() => column("Standings", "Score")).toEqual(["1"]);
});

test("a tiny score and long data can be read", async () => {
  const { url, submit } = await startBoard();
  await submit([{ member: "ann", score: 1e-21, data: `${"long ".repeat(100)}the end` }]);
  const { page, column, sees, visit } = await openDashboard(url);
  await visit("leaderboards", { name: "daily" });
  await expect.poll(() => column("Standings", "Score")).toEqual(["1e-21"]);
  await page.locator("summary").click();
  await sees("the end");
});
