import { fingerprint } from "../support/idempotency.js";
import { DEFAULT_PAGE_SIZE } from "../support/page.js";

export const BESTSELLERS_BOARD = "bestsellers";
export const FULFILMENT_QUEUE = "fulfilment";
export const PRICE_DROPS_QUEUE = "price-drops";

export const followersTopic = (sku: string) => `product:${sku}`;

/** A name stands as it is when it is short and has no separator. So two names never meet in one key. */
function part(name: string): string {
  return /^[^:#]{1,256}$/.test(name) ? name : `#${fingerprint(name)}`;
}

/** Which page of a list. `category` is a `categoryKey`, and `after` ends the page before. */
export interface PagePlace {
  category?: string;
  tag?: string;
  after?: string;
  size: number;
}

function pageSuffix({ tag, after, size }: PagePlace): string {
  return (
    (tag === undefined ? "" : `:tag:${part(tag)}`) +
    (size === DEFAULT_PAGE_SIZE ? "" : `:limit:${size}`) +
    (after === undefined ? "" : `:after:${part(after)}`)
  );
}

export const cacheKeys = {
  product: (sku: string) => `products:sku:${part(sku)}`,
  products: (place: PagePlace) =>
    (place.category === undefined ? "products:list" : `products:category:${part(place.category)}`) +
    pageSuffix(place),
  search: (search: object) => `products:search:${fingerprint(search)}`,
  categories: (place: PagePlace) => `products:categories${pageSuffix(place)}`,
};

export const cacheTags = {
  /** On every entry of the shop. */
  catalog: "products",
  unfiltered: "products:list",
  categories: "products:categories",
  category: (category: string) => `category:${part(category)}`,
  tag: (tag: string) => `products:tag:${part(tag)}`,
};
