import { expect } from "vitest";
import { startApp } from "../support/app.js";
import { addDeadJobs, openMail } from "./mail-queue.js";
import { MARKUP, openDashboard, test } from "./page.js";

test("a job is inspected, retried and removed, and its queue paused, by keyboard", async () => {
  const { url, api, kit } = await startApp();
  const queue = kit.queue(MARKUP);
  const { id } = await queue.add({ note: MARKUP }, { maxAttempts: 1 });
  const [{ token }] = (await api.post(`/v1/queues/${encodeURIComponent(MARKUP)}/reserve`).send({})).body
    .items;
  await api
    .post(`/v1/queues/${encodeURIComponent(MARKUP)}/jobs/${id}/fail`)
    .send({ token, error: MARKUP })
    .expect(200);
  const { page, link, button, sees } = await openDashboard(url);
  const focused = () => page.locator(":focus").textContent();
  await link("Queues").press("Enter");
  await link(MARKUP).press("Enter");
  await link("Dead 1").press("Enter");

  await link(id).press("Enter");
  await page.getByRole("region", { name: "Contents" }).getByText(MARKUP, { exact: true }).waitFor();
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

test("a mistyped name is no queue, and cannot be paused into one", async () => {
  const { open, sees, button } = await openMail();
  await open();
  await sees("No such queue");
  expect(await button("Pause queue").count()).toBe(0);
});

test("dead jobs come newest first, and are retried and removed in bulk by name and group", async () => {
  const { mail, page, open, button, link, column, enter, confirm, sees } = await openMail();
  await addDeadJobs(mail, 30, { name: "receipt" });
  await addDeadJobs(mail, 2, { name: "digest", group: MARKUP });
  await addDeadJobs(mail, 1, { name: "digest" });
  await open({ state: "dead" });
  await expect.poll(async () => (await column("Jobs", "Job"))[0]).toMatch(/digest$/);

  await enter("Job name", "receipt");
  await expect.poll(async () => (await column("Jobs", "Job"))[0]).toMatch(/receipt$/);
  await button("Retry all").click();
  await sees('Retry all dead jobs named "receipt"?');
  await confirm("Retry all");
  await sees("Retried 30 jobs");

  await link("Show all").click();
  await expect.poll(() => column("Jobs", "Job")).toHaveLength(3);
  await enter("Group", MARKUP);
  await expect.poll(() => column("Jobs", "Job")).toHaveLength(2);
  await button("Remove all").click();
  await page.getByLabel("Only if older than").fill("1");
  await confirm("Remove all");
  await sees("Removed 0 jobs");
  await button("Remove all").click();
  await confirm("Remove all");
  await sees("Removed 2 jobs");
  expect((await mail.status()).counts).toMatchObject({ waiting: 30, dead: 1 });
});

test("a rare name is found behind thousands of other jobs", async () => {
  const { mail, open, column } = await openMail();
  for (const _ of [1, 2, 3]) await mail.addMany(Array.from({ length: 1_000 }, () => ({ data: 0 })));
  await mail.add(1, { name: "rare" });
  await open({ jobName: "rare" });
  await expect.poll(() => column("Jobs", "Data")).toEqual(["1"]);
});

test("a group is paused and given limits of its own", async () => {
  const { mail, page, open, button, rows, enter, confirm, sees } = await openMail();
  await mail.configure({ groupConcurrency: 3 });
  await mail.add(1, { group: MARKUP });
  await open({ tab: "groups" });
  await button("Pause").click();
  await button("Limits").click();
  await page.getByLabel("Rate: jobs").fill("10");
  await page.getByLabel("Rate: per seconds").fill("60");
  await confirm("Save");
  await expect
    .poll(async () => (await rows("Groups"))[0].slice(0, -1))
    .toEqual([MARKUP, "Paused", "1", "0", "0", "3", "10 per 1 minits own"]);
  expect(await mail.groups.get(MARKUP)).toMatchObject({
    paused: true,
    concurrency: null,
    rateLimit: { limit: 10, windowMs: 60_000 },
  });
  await enter("Group", "nobody");
  await sees("Check its name");
});

test("a group that waits for a job's next attempt leads to that job", async () => {
  const { mail, open, link, sees } = await openMail();
  await mail.configure({ groupConcurrency: 1 });
  await mail.addMany([1, 2].map((data) => ({ data, group: "acme", backoffMs: 3_600_000 })));
  const [{ id, token }] = await mail.reserve();
  await mail.fail(id, token, "The tenant is down");
  await open({ tab: "groups" });
  await link("A delayed job may be holding it up").click();
  await sees("The tenant is down");
});

test("a schedule shows its next run, is run now, and is removed", async () => {
  const { mail, page, open, button, confirm, sees } = await openMail();
  const { schedule } = await mail.schedules.set("digest", {
    everyMs: 86_400_000,
    name: "digest",
    priority: 4,
    data: MARKUP,
  });
  await open({ tab: "schedules" });
  expect(await page.locator("td time").getAttribute("datetime")).toBe(schedule.nextRunAt);
  await button("Run now").click();
  await confirm("Run now");
  expect((await mail.listJobs()).items).toMatchObject([{ name: "digest", priority: 4, data: MARKUP }]);
  await button("Remove").click();
  await confirm("Remove");
  await sees("No schedules");
});

test("settings are changed and lifted without undoing another's change, and the queue is deleted", async () => {
  const { mail, page, open, button, dialog, confirm, sees } = await openMail();
  await mail.configure({ maxLength: 5 });
  await open({ tab: "settings" });
  await button("Change limits").click();
  await mail.configure({ groupConcurrency: 7 });
  await page.getByLabel("Concurrency", { exact: true }).fill("2");
  await page.getByLabel("Most jobs").fill("");
  await page.getByLabel("Rate: jobs").fill("5");
  await dialog.getByRole("button", { name: "Save" }).click();
  await sees("Rate needs its seconds too");
  await page.getByLabel("Rate: per seconds").fill("0.5");
  await confirm("Save");
  await button("Change retention").click();
  await page.getByLabel("Oldest dead job").fill("3600");
  await confirm("Save");
  expect(await mail.status()).toMatchObject({
    concurrency: 2,
    maxLength: null,
    groupConcurrency: 7,
    rateLimit: { limit: 5, windowMs: 500 },
    keepDeadMs: 3_600_000,
  });

  await button("Delete queue").click();
  await confirm("Delete queue");
  await sees("No queues yet");
});

test("the charts show throughput, failures and the wait, and outlast a reload", async () => {
  const { mail, page, open } = await openMail();
  const legend = (name: string) => page.getByRole("region", { name }).locator(".u-legend").textContent();
  await mail.add("waits", { priority: -1 });
  await open({ tab: "charts" });
  async function workTwoJobs() {
    await mail.addMany([{ data: 1 }, { data: 2, maxAttempts: 1 }]);
    const [good, bad] = await mail.reserve({ count: 2 });
    await mail.complete(good.id, good.token);
    await mail.fail(bad.id, bad.token, "no");
  }
  await expect
    .poll(() => workTwoJobs().then(() => legend("Throughput")), { interval: 200 })
    .toMatch(/Completed[\d.]*[1-9].*Failed[\d.]*[1-9]/);
  await expect.poll(() => legend("Wait")).toMatch(/Oldest job[\d.]+ s/);
  await page.reload();
  // A rate needs two samples, so one that is there at once was kept.
  expect(await legend("Throughput")).toMatch(/Completed\d/);
});
