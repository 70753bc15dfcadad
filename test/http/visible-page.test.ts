import fc from "fast-check";
import { expect, test } from "vitest";
import { matches } from "../../routes/http/keys/scopes.js";
import { pageWithin } from "../../routes/http/visible-page.js";
import { decodeCursor } from "../../src/support/page.js";
import { openKit } from "../support/stores.js";

// UTF-16 and UTF-8 order the last three differently, and the first has nothing before it.
const LETTERS = ["\0", "a", "b", "\ue000", "\uffff", "\u{10ffff}"];
const NAMES = LETTERS.flatMap((first) => ["", ...LETTERS].map((second) => first + second));

test("paging within patterns gives each matching queue once, in order, and no cursor names another", async () => {
  const kit = openKit();
  await Promise.all(NAMES.filter((_, index) => index % 5 > 0).map((name) => kit.queue(name).add(1)));
  const all = (await kit.queues.list()).items.map(({ name }) => name);
  const pattern = fc
    .tuple(fc.constantFrom(...NAMES), fc.constantFrom("", "*"))
    .map((parts) => parts.join(""));

  await fc.assert(
    fc.asyncProperty(
      fc.array(pattern, { maxLength: 4 }),
      fc.integer({ min: 1, max: 8 }),
      async (patterns, limit) => {
        const visible = all.filter((name) => patterns.some((each) => matches(each, name)));
        const listed = [];
        let cursor: string | undefined;
        do {
          const { items, next } = await pageWithin(patterns, { limit, cursor }, (page) =>
            kit.queues.list(page),
          );
          listed.push(...items.map(({ name }) => name));
          cursor = next ?? undefined;
          if (cursor) expect(visible).toContain(decodeCursor(cursor));
        } while (cursor);
        expect(listed).toEqual(visible);
      },
    ),
    { seed: 17, numRuns: 60 },
  );
});
