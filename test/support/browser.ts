import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, onTestFinished } from "vitest";
import { findProgram } from "../../src/local-servers/programs.js";

const executablePath =
  process.env.CHROMIUM_PATH ?? findProgram("chromium", "chromium-browser", "google-chrome");

/** For `test.skipIf(!hasBrowser)`. */
export const hasBrowser = executablePath !== undefined;

const args = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

// The tests of a file share one headless Chromium, which starts when the first of them needs it.
let browser: Promise<Browser> | undefined;
afterAll(async () => {
  await (await browser)?.close();
  browser = undefined;
});

/** A page with cookies and storage of its own, which closes when the test ends. */
export async function openPage(options: BrowserContextOptions = {}) {
  browser ??= chromium.launch({ executablePath, args });
  const context = await (await browser).newContext(options);
  onTestFinished(() => context.close());
  return context.newPage();
}
