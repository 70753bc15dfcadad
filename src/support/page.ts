import { checkInteger, MAX_ITEMS } from "./checks.js";
import { invalidInput } from "./errors.js";

export const DEFAULT_PAGE_SIZE = 50;

/** Which page of a list to read. */
export interface PageOptions {
  /** Items in the page: 50 by default, 1,000 at most. */
  limit?: number;
  /** The `next` of the page before. */
  cursor?: string;
}

/** One page of a list. */
export interface Page<Item> {
  /** In the order of the list. */
  items: Item[];
  /** The cursor of the next page, or null at the end. */
  next: string | null;
}

export function pageSize({ limit = DEFAULT_PAGE_SIZE }: PageOptions): number {
  return checkInteger("limit", limit, 1, MAX_ITEMS);
}

export function encodeCursor(place: string): string {
  return Buffer.from(place).toString("base64url");
}

/** The place that `encodeCursor` was given, which must match `form`. */
export function decodeCursor(cursor: string, form = /^.+$/s): string {
  const place = Buffer.from(String(cursor), "base64url").toString();
  if (encodeCursor(place) !== cursor || !form.test(place)) {
    throw invalidInput("cursor", "must be the next of an earlier page of this list");
  }
  return place;
}

/** Makes a page from up to `limit + 1` items: the extra one only shows that more follow. */
export function toPage<Item>(items: Item[], limit: number, placeOf: (item: Item) => string): Page<Item> {
  if (items.length <= limit) return { items, next: null };
  return { items: items.slice(0, limit), next: encodeCursor(placeOf(items[limit - 1] as Item)) };
}
