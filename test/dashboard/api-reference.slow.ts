import { expect, test } from "vitest";
import { API_KEY, startApp } from "../support/app.js";
import { hasBrowser, openPage } from "../support/browser.js";

test.skipIf(!hasBrowser)(
  "at /docs, typing the key and running the examples as they are shows a score",
  async () => {
    const { url } = await startApp();
    const page = await openPage();
    await page.goto(`${url}/docs`);
    await page.locator(".auth-wrapper .authorize").click();
    await page.locator(".modal-ux input").waitFor();
    await page.keyboard.type(API_KEY);
    await page.keyboard.press("Enter");
    await page.locator(".close-modal").click();

    const run = async (method: string, path: string) => {
      const operation = page.locator(`.opblock-${method}`, { has: page.locator(`[data-path="${path}"]`) });
      await operation.locator("[data-path]").click();
      await operation.getByText("Try it out").click();
      const answered = page.waitForResponse(`${url}/v1/**`);
      await operation.getByText("Execute", { exact: true }).click();
      return (await answered).json();
    };
    await run("put", "/v1/leaderboards/{name}");
    await run("post", "/v1/leaderboards/{name}/scores");
    expect(await run("get", "/v1/leaderboards/{name}/entries")).toMatchObject({
      items: [{ member: "alice", score: 9500 }],
    });
  },
);
