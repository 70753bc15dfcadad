import { expect } from "vitest";
import { startApp } from "../support/app.js";
import { gate } from "../support/gate.js";
import { addDeadJobs, openMail } from "./mail-queue.js";
import { openDashboard, test } from "./page.js";

test("a double click has one effect, also when its second half comes after the screen has changed", async () => {
  const { url, kit } = await startApp();
  const queue = kit.queue("mail");
  await addDeadJobs(queue, 3);
  const { page, button, rows, sees, visit } = await openDashboard(url);
  const writes: string[] = [];
  page.on("request", (request) => request.method() !== "GET" && writes.push(request.method()));
  async function doubleClick(name: string, between: () => Promise<unknown>) {
    await button(name).first().click();
    await between();
    await expect.poll(() => page.locator('main [aria-disabled="true"]').count()).toBe(0);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }

  await visit("queues", { name: "mail", state: "dead" });
  await doubleClick("Retry", () => expect.poll(() => rows("Jobs")).toHaveLength(2));
  await doubleClick("Pause queue", () => button("Resume queue").waitFor());
  await visit("notifications", { channel: "ann" });
  await doubleClick("Send", () => sees("The message was sent"));
  await visit("overview");
  expect(writes).toEqual(["POST", "PATCH", "POST"]);
  expect(await queue.status()).toMatchObject({ paused: true, counts: { waiting: 1, dead: 2 } });
});

test("rows hold still under the pointer for a while", async () => {
  const { mail, open, button, link, rows } = await openMail();
  await addDeadJobs(mail, 1);
  await open({ state: "dead" });
  await button("Retry").hover();
  // The tab's count is read as often as the list would be.
  for (const count of [2, 3]) {
    await addDeadJobs(mail, 1);
    await link(`Dead ${count}`).waitFor();
  }
  expect(await rows("Jobs")).toHaveLength(1);
  await expect.poll(() => rows("Jobs")).toHaveLength(3);
});

test("when a row goes, the focus moves to its neighbour", async () => {
  const { url, kit } = await startApp();
  await addDeadJobs(kit.queue("mail"), 2);
  const { page, button, rows, confirm, visit } = await openDashboard(url);
  const focused = () => page.evaluate(() => document.activeElement.tagName);
  await visit("queues", { name: "mail", state: "dead" });
  await button("Retry").first().press("Enter");
  await expect.poll(() => rows("Jobs")).toHaveLength(1);
  await expect.poll(focused).toBe("TR");
  await button("Remove").press("Enter");
  await confirm("Remove");
  await expect.poll(() => rows("Jobs")).toHaveLength(0);
  await expect
    .poll(() => page.evaluate(() => document.querySelector("main").contains(document.activeElement)))
    .toBe(true);
});

test("a key that may not act is told so before any confirmation, and may act on its own queue", async () => {
  const { url, api, kit } = await startApp();
  const scopes = ["queues:read", "queues:write:mail"];
  const { key } = (await api.post("/v1/api-keys").send({ name: "mail", scopes }).expect(201)).body;
  for (const name of ["mail", "reports"]) await kit.queue(name).add(1);
  const { button, dialog, sees, confirm, visit } = await openDashboard(url, { key, failures: /403/ });
  await visit("queues", { name: "reports" });
  await button("Remove").click();
  await sees('lacks the scope queues:write for "reports"');
  expect(await dialog.getByRole("button").allTextContents()).toEqual(["Close"]);
  await visit("queues", { name: "mail" });
  await button("Remove").click();
  await confirm("Remove");
  await sees("No waiting jobs");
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
