import { expect } from "vitest";
import { openMail } from "./mail-queue.js";
import { MARKUP, test } from "./page.js";

test("a job is found by its key and by its id, with its log, stacks and steps", async () => {
  const { mail, page, open, card, enter, link, rows, sees } = await openMail({ failures: /404/ });
  const { id } = await mail.add(1, { key: MARKUP, maxAttempts: 2, backoffMs: 0 });
  const worker = mail.work(async function sendReceipt(job) {
    await job.step("render", () => "rendered");
    await job.log(MARKUP);
    throw new Error(`attempt ${job.attempts} failed`, { cause: new Error("the socket closed") });
  });
  await mail.waitForResult(id).catch(() => worker.close());
  await open();
  await enter("Key", MARKUP);
  await page.getByRole("heading", { name: `Job ${id}` }).waitFor();
  expect(await card("Failures").locator("pre").allTextContents()).toEqual(
    [2, 1].map((attempt) =>
      expect.stringMatching(`attempt ${attempt} failed[^]*sendReceipt[^]*the socket closed`),
    ),
  );
  expect(await card("Log").textContent()).toContain(MARKUP);
  expect(await rows("Steps")).toEqual([["render", expect.any(String), '"rendered"']]);

  await link("← mail").click();
  await enter("Job id", id);
  await card("Log").waitFor();
  await open({ id: "no-such-job" });
  await sees("Not found");
});

test("a delayed job shows when it is due, is edited with all its digits, and is run now", async () => {
  const { mail, api, page, open, button, link, confirm, sees } = await openMail();
  const { id, runAt } = await mail.add({ userId: 1 }, { delayMs: 3_600_000, priority: 2 });
  await open({ state: "delayed" });
  expect(await page.locator('[data-title="Due"] time').getAttribute("datetime")).toBe(runAt);
  await link(id).click();
  await button("Edit").click();
  await page.getByLabel("Data, as JSON").fill('{"userId":9007199254740993}');
  await confirm("Save");
  expect((await api.get(`/v1/queues/mail/jobs/${id}`)).text).toContain("9007199254740993");
  expect(await mail.getJob(id)).toMatchObject({ runAt, priority: 2 });
  await button("Run now").click();
  await sees(/^Waiting$/);
});

test("a running job is cancelled, and its handler is stopped", async () => {
  const { mail, open, button, confirm, sees } = await openMail();
  const { id } = await mail.add(1);
  mail.work(
    ({ signal }) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason))),
  );
  await open({ id });
  await sees(/^Active$/);
  await button("Cancel job").click();
  await confirm("Cancel job");
  await sees(/^Cancelled$/);
  expect(await mail.getJob(id)).toMatchObject({ state: "dead", cancelled: true });
});

test("removing a job that is already gone says so", async () => {
  const { mail, open, button, confirm, sees } = await openMail({ failures: /404/ });
  const { id } = await mail.add(1);
  await open();
  await button("Remove").click();
  await mail.removeJob(id);
  await confirm("Remove");
  await sees(`Job ${id} was already gone`);
});

test("a flow is a tree that follows its jobs, and leads from child to parent", async () => {
  const { kit, open, card } = await openMail();
  const { id, children } = await kit.flows.add({
    queue: "mail",
    children: [{ queue: "pdf", name: "bind", children: [{ queue: "pages", name: MARKUP }] }],
  });
  const lines = () => card("Flow").locator("li > p").allTextContents();
  await open({ id });
  const page = children[0].children[0];
  await expect
    .poll(lines)
    .toEqual([
      `Delayed mail ${id} `,
      `Delayed pdf ${children[0].id} bind`,
      `Waiting pages ${page.id} ${MARKUP}`,
    ]);
  const [{ token }] = await kit.queue("pages").reserve();
  await kit.queue("pages").complete(page.id, token);
  await expect
    .poll(async () => (await lines()).map((line) => line.split(" ")[0]))
    .toEqual(["Delayed", "Waiting", "Completed"]);

  await card("Flow").getByRole("link", { name: "pages" }).click();
  await card("Flow").getByText("Its parent is pdf").waitFor();
});

test("in a wide flow the dead child comes first, and the rest open on request", async () => {
  const { kit, open, card, button } = await openMail();
  const children = Array.from({ length: 300 }, () => ({ queue: "pages" }));
  const flow = await kit.flows.add({ queue: "mail", onChildFailure: "continue", children });
  await kit.queue("pages").cancelJob(flow.children[250].id);
  await open({ id: flow.id });
  const lines = card("Flow").locator("li li > p");
  expect(await lines.first().textContent()).toContain(`Dead pages ${flow.children[250].id}`);
  await button("Show 250 more").click();
  await expect.poll(() => lines.count()).toBe(300);
});
