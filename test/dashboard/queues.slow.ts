import { expect } from "vitest";
import { startApp } from "../support/app.js";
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
