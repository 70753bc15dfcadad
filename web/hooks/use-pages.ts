import { useEffect } from "preact/hooks";
import { type Page, type Query, queryString } from "../api/client.js";
import { readPage } from "../api/pages.js";
import { keptMap } from "../kept-map.js";
import { goHere, linkHere, place } from "../place.js";
import { type Load, type LoadOptions, useLoad } from "./use-load.js";

const FIRST_PAGE = { page: undefined, cursor: undefined };

/** By a page's address, the cursor of the one before it. The API's cursors lead only forwards. */
const cursorsBefore = keptMap<string>("pages", 500);

/** A new row on top would slide another job's button under the pointer. */
const isAimingAtARow = () => document.querySelector("tbody tr:hover > .buttons") !== null;

export interface Pages<Item, Reply = Page<Item>> extends Load<Reply> {
  number: number;
  /** Missing on the first page. On a page that was reached by its link, it leads to the first. */
  back?: { label: "Previous" | "First"; go(): void };
  next?: () => void;
}

/** The page of a list that the address names. A screen has one such list. */
export function usePages<Item, Reply extends Page<Item> = Page<Item>>(
  target: string,
  query: Query = {},
  options?: LoadOptions<Reply>,
): Pages<Item, Reply> {
  const { cursor, page } = place.value.params;
  const number = cursor ? Math.max(Number.parseInt(page ?? "", 10) || 0, 2) : 1;
  const addressOf = (cursor?: string) => target + queryString({ ...query, cursor });
  const load = useLoad<Reply>(addressOf(cursor), {
    ...options,
    isHeld: isAimingAtARow,
    get: (call) => readPage<Reply>(target, { ...query, cursor }, call),
  });
  const before = cursorsBefore.get(addressOf(cursor));
  const earlier = before ? { page: number - 1, cursor: before } : FIRST_PAGE;
  const next = load.data?.next;

  const isPastTheEnd = number > 1 && load.data?.items.length === 0 && !next;
  useEffect(() => {
    if (isPastTheEnd) location.replace(linkHere(earlier));
  }, [isPastTheEnd]);

  function goOn() {
    if (cursor) cursorsBefore.set(addressOf(next as string), cursor);
    goHere({ page: number + 1, cursor: next as string });
  }

  return {
    ...load,
    number,
    back: cursor
      ? { label: before || number === 2 ? "Previous" : "First", go: () => goHere(earlier) }
      : undefined,
    next: next ? goOn : undefined,
  };
}
