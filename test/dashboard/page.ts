import type { BrowserContextOptions } from "playwright-core";
import { test as anyTest, expect, onTestFinished } from "vitest";
import { API_KEY } from "../support/app.js";
import { hasBrowser, openPage } from "../support/browser.js";

export const test = anyTest.skipIf(!hasBrowser);

/** As markup it would make an element, and in a URL it would split the path and the query. */
export const MARKUP = `<img src=x onerror=alert(1)> &a=/?#%`;

interface Options extends BrowserContextOptions {
  /** Null leaves the page at the form that asks for it. */
  key?: string | null;
  /** The failed requests that the test causes. Chromium logs each as an error. */
  failures?: RegExp;
}

/**
 * The built dashboard in Chromium. The test fails on a script error, a console error or a policy
 * violation, on a request that leaves `url` or has the key in it, and on MARKUP that became an element.
 */
export async function openDashboard(url: string, { key = API_KEY, failures, ...options }: Options = {}) {
  const page = await openPage(options);
  page.setDefaultTimeout(20_000);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    const text = message.text();
    const isExpected = text.startsWith("Failed to load resource") && failures?.test(text);
    if (message.type() === "error" && !isExpected) faults.push(`${text} ${message.location().url}`);
  });
  page.on("request", (request) => {
    const target = request.url();
    if (!target.startsWith(url) || target.includes(key ?? API_KEY) || target.endsWith("/x"))
      faults.push(target);
  });
  await page.addInitScript(
    `addEventListener("securitypolicyviolation", (e) => console.error(e.violatedDirective))`,
  );
  onTestFinished(() => void expect(faults).toEqual([]));

  const button = (name: string) => page.getByRole("button", { name, exact: true });
  const link = (name: string) => page.getByRole("link", { name, exact: true });
  const dialog = page.getByRole("dialog");
  /** Types into a field and presses Enter. */
  async function enter(label: string, text: string) {
    await page.getByLabel(label, { exact: true }).fill(text);
    await page.keyboard.press("Enter");
  }

  const response = await page.goto(url);
  if (key !== null) {
    await enter("API key", key);
    await page.getByRole("heading", { name: "Overview" }).waitFor();
  }
  return {
    page,
    response,
    button,
    link,
    dialog,
    enter,
    sees: (text: string | RegExp) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    /** The text of each cell of a table, by row. */
    rows: (name: string) =>
      page
        .getByRole("table", { name, exact: true })
        .locator("tbody tr")
        .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent))),
    /** The text of each cell under one of a table's headings. */
    column: (name: string, title: string) =>
      page.getByRole("table", { name, exact: true }).locator(`td[data-title="${title}"]`).allTextContents(),
    /** Goes to a screen by its address. */
    visit: (view: string, params = {}) => page.goto(`${url}/#/${view}?${new URLSearchParams(params)}`),
    async confirm(name: string) {
      await dialog.getByRole("button", { name, exact: true }).click();
      await dialog.waitFor({ state: "detached" });
    },
  };
}
