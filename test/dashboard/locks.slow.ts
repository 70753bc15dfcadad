import { expect } from "vitest";
import { startApp } from "../support/app.js";
import { MARKUP, openDashboard, test } from "./page.js";

test("a lock shows its holder and who waits, until they are done", async () => {
  const { url, kit } = await startApp();
  const lease = await kit.lock(MARKUP).acquire({ leaseMs: 60_000 });
  const waiter = kit.lock(MARKUP).run(() => "done", { waitMs: 60_000 });
  const { link, column, sees, visit } = await openDashboard(url);
  await visit("locks");
  await expect.poll(() => column("Locks", "Waiting")).toEqual(["1"]);
  await link(MARKUP).click();
  await expect.poll(() => column("Holders", "Fence")).toEqual([String(lease.fence)]);
  expect(await column("Waiters", "Host and process")).toEqual([expect.stringContaining(`:${process.pid}`)]);
  await lease.release();
  await waiter;
  await sees("Nobody holds this lock");
});
