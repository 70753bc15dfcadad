import { MAX_ITEMS } from "../../src/support/checks.js";
import {
  decodeCursor,
  encodeCursor,
  type Page,
  type PageOptions,
  pageSize,
  toPage,
} from "../../src/support/page.js";
import type { Caller } from "./callers.js";
import { matches } from "./keys/scopes.js";

type ListCall = { caller: Caller; permissions: readonly string[]; query: PageOptions };
type List<Item> = (page: PageOptions) => Promise<Page<Item>>;

const inByteOrder = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** A page of the resources that the caller's key may see. `list` pages through all by name, the last as its cursor. */
export function visiblePage<Item extends { name: string }>(
  { caller, permissions, query }: ListCall,
  list: List<Item>,
): Promise<Page<Item>> {
  const patterns =
    caller.kind === "key" ? permissions.flatMap((each) => caller.scopes.patternsFor(each)) : ["*"];
  return pageWithin(patterns, query, list);
}

/** Each pattern is looked up by itself, so the resources of others cost no time, and show in no cursor. */
export async function pageWithin<Item extends { name: string }>(
  patterns: readonly string[],
  query: PageOptions,
  list: List<Item>,
): Promise<Page<Item>> {
  if (patterns.includes("*")) return list(query);
  const limit = pageSize(query);
  const after = query.cursor === undefined ? "" : decodeCursor(query.cursor);

  const matching = async (pattern: string): Promise<Item[]> => {
    const first = pattern.replace(/\*$/, "");
    const wanted = pattern === first ? 1 : limit + 1;
    const items: Item[] = [];
    let cursor: string | null = encodeCursor(inByteOrder(after, first) >= 0 ? after : justBefore(first));
    while (cursor !== null && items.length < wanted) {
      const page: Page<Item> = await list({
        cursor: cursor || undefined,
        limit: Math.min(wanted, MAX_ITEMS),
      });
      const reached = page.items.filter(({ name }) => inByteOrder(name, first) >= 0);
      items.push(...reached.filter(({ name }) => matches(pattern, name)));
      cursor = reached.every(({ name }) => matches(pattern, name)) ? page.next : null;
    }
    return items;
  };

  const found = await Promise.all([...new Set(patterns)].map(matching));
  const distinct = [...new Map(found.flat().map((item) => [item.name, item])).values()];
  distinct.sort((a, b) => inByteOrder(a.name, b.name));
  return toPage(distinct, limit, ({ name }) => name);
}

/** Text that sorts before `name`, with hardly any other name between the two. */
function justBefore(name: string): string {
  const characters = [...name];
  const last = (characters.pop() as string).codePointAt(0) as number;
  // The code points before U+E000 are surrogates, which text cannot hold.
  const previous = last === 0 ? "" : String.fromCodePoint(last === 0xe000 ? 0xd7ff : last - 1, 0x10ffff);
  return characters.join("") + previous;
}
