import axe from "axe-core";
import type { Page } from "playwright-core";

/** What axe finds against WCAG 2 and its own best practices: each rule, with the elements that break it. */
export async function accessibilityFaults(page: Page): Promise<string[]> {
  // Evaluated, as the page's policy allows no added script.
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({ resultTypes: ["violations"] })`);
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
