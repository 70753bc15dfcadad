import { type CallOptions, call, type Page, type Query } from "./client.js";

const PAGE_SIZE = 25;
const MAX_READS = 10;

/**
 * One page of a list. The service looks at a bounded number of items in one call, so with a filter its page may
 * be short or empty although there are more. This reads on to fill it.
 */
export async function readPage<Reply extends Page<unknown>>(
  target: string,
  query: Query,
  options: CallOptions,
): Promise<Reply> {
  const read = (more: Query) => call<Reply>("GET", target, { ...options, query: { ...query, ...more } });
  let page = await read({ limit: PAGE_SIZE });
  for (let reads = 1; page.next && page.items.length < PAGE_SIZE && reads < MAX_READS; reads++) {
    const rest = await read({ limit: PAGE_SIZE - page.items.length, cursor: page.next });
    page = { ...rest, items: [...page.items, ...rest.items] };
  }
  return page;
}
