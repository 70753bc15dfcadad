import { expect } from "vitest";
import { clientFor, startApp } from "../support/app.js";
import { MARKUP, openDashboard, test } from "./page.js";

test("a key is made, shown once, and revoked", async () => {
  const { url } = await startApp();
  const { page, button, dialog, column, confirm, sees, visit } = await openDashboard(url, {
    failures: /400/,
  });
  await visit("keys");
  await button("Make a key").click();
  await page.getByLabel("Name").fill(MARKUP);
  await page.getByLabel("Scopes").fill("queus:read");
  await dialog.getByRole("button", { name: "Make a key" }).click();
  await dialog.getByRole("alert").waitFor();
  await page.getByLabel("Scopes").fill("queues:read\n locks:read\n");
  await confirm("Make a key");
  const key = await page.getByRole("region", { name: "New key" }).locator("pre").textContent();
  const holder = clientFor(url, { Authorization: `Bearer ${key}` });
  expect((await holder.get("/v1/api-key")).body.scopes).toEqual(["queues:read", "locks:read"]);

  await page.reload();
  await expect.poll(() => column("API keys", "Name")).toEqual([expect.stringContaining(MARKUP)]);
  expect((await page.content()) + (await page.evaluate("JSON.stringify(sessionStorage)"))).not.toContain(key);
  await button("Revoke").click();
  await confirm("Revoke");
  await sees("No keys yet");
  await expect.poll(async () => (await holder.get("/v1/queues")).status).toBe(401);
});
