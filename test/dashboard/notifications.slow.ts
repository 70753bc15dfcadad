import { expect } from "vitest";
import { startApp } from "../support/app.js";
import { MARKUP, openDashboard, test } from "./page.js";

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

test("a number too long for JavaScript is sent and shown with its digits", async () => {
  const { url, api } = await startApp();
  const { page, button, visit } = await openDashboard(url);
  await visit("notifications", { channel: "ann" });
  await page.getByLabel("Message, as JSON").fill('{"id":9007199254740993}');
  await button("Send").click();
  await page.getByRole("region", { name: "Messages" }).getByText("9007199254740993").waitFor();
  expect((await api.get("/v1/notifications/ann")).text).toContain("9007199254740993");
});
