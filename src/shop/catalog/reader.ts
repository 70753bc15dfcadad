import type { Queryable } from "../../postgres/database.js";
import type { Relay } from "../../postgres/outbox/relay.js";
import { MAX_ITEMS, MINUTE_MS } from "../../support/checks.js";
import type { ErrorListener } from "../../support/errors.js";
import {
  DEFAULT_PAGE_SIZE,
  decodeCursor,
  type Page,
  type PageOptions,
  pageSize,
  toPage,
} from "../../support/page.js";
import type { Toolkit } from "../../toolkit.js";
import { cacheKeys, cacheTags, type PagePlace } from "../keys.js";
import { categoryKey, checkSku, checkText } from "../product.js";
import { categoryList, type List, productList, selectPage, selectProduct } from "./queries.js";
import type { CatalogSettings } from "./settings.js";

export interface ProductQuery extends PageOptions {
  /** In any letter case. */
  category?: string;
  tag?: string;
}

/** A reply as ready JSON, with how the cache served it. */
export interface CachedJson {
  body: Buffer;
  outcome: "hit" | "loaded" | "collapsed" | "bypass" | "stale";
  /** The life that the entry has left. */
  ttlMs: number;
}

const PRODUCT_TTL_MS = 5 * MINUTE_MS;
/** Any other limit is cut from the next size up, so that a list is not cached a thousand times over. */
const CACHED_SIZES = [10, 20, 25, DEFAULT_PAGE_SIZE, 100, 200, 500, MAX_ITEMS];
const EMPTY_PAGE = toBytes({ items: [], next: null });
const WARM_CATEGORIES = 200;
const WARM_CONCURRENCY = 4;

/** Thrown by a loader to hand over a page that must not be stored. */
class UnstoredPage {
  constructor(readonly body: Buffer) {}
}

export class CatalogReader {
  constructor(
    private readonly kit: Toolkit,
    private readonly database: Queryable,
    private readonly relay: Relay,
    private readonly onError: ErrorListener,
    private readonly ageing: Required<CatalogSettings>,
  ) {}

  async get(sku: string): Promise<CachedJson | null> {
    const key = cacheKeys.product(checkSku("sku", sku));
    if (this.relay.mending) await this.relay.mending;
    const load = () => selectProduct(this.database, sku).then((product) => product && toBytes(product));
    const { value, outcome, ttlMs } = await this.kit.cache.read(key, load, {
      ttlMs: PRODUCT_TTL_MS,
      staleIfErrorMs: this.ageing.staleIfErrorMs,
      tags: [cacheTags.catalog],
    });
    return value ? { body: value, outcome, ttlMs } : null;
  }

  async list(query: ProductQuery = {}): Promise<CachedJson> {
    const category =
      query.category === undefined ? undefined : categoryKey(checkText("category", query.category));
    const tag = query.tag === undefined ? undefined : checkText("tag", query.tag);
    const place = placeOf(query, category, tag);
    let cacheTag = cacheTags.unfiltered;
    if (category !== undefined) cacheTag = cacheTags.category(category);
    else if (tag !== undefined) cacheTag = cacheTags.tag(tag);
    return this.page(productList, place, query.limit, cacheKeys.products(place), cacheTag);
  }

  async categories(query: PageOptions = {}): Promise<CachedJson> {
    const place = placeOf(query);
    return this.page(categoryList, place, query.limit, cacheKeys.categories(place), cacheTags.categories);
  }

  /** Puts a product back in the cache after a write, which has succeeded whatever happens here. */
  async reload(sku: string): Promise<void> {
    if (this.kit.connections.cache.isUp) await this.get(sku).catch(this.onError);
  }

  /** Loads the first page of the first categories, a few at a time. */
  async warm(): Promise<void> {
    const { body } = await this.categories({ limit: WARM_CATEGORIES });
    const categories: Iterator<{ name: string }> & Iterable<{ name: string }> = JSON.parse(
      body.toString(),
    ).items.values();
    const loadInTurn = async () => {
      for (const { name } of categories) await this.list({ category: name });
    };
    await Promise.all(Array.from({ length: WARM_CONCURRENCY }, loadInTurn));
  }

  private async page<Item>(
    list: List<Item>,
    place: PagePlace,
    limit: number | undefined,
    key: string,
    tag: string,
  ): Promise<CachedJson> {
    const load = async () => {
      const { page, cursorExists } = await selectPage(this.database, list, place);
      if (!cursorExists) throw new UnstoredPage(toBytes(page));
      // "Not found" has a short life, which suits a category that was made up.
      return page.items.length === 0 ? undefined : toBytes(page);
    };
    if (this.relay.mending) await this.relay.mending;
    let read: CachedJson;
    try {
      const options = { ...this.ageing, tags: [cacheTags.catalog, tag] };
      const { value, outcome, ttlMs } = await this.kit.cache.read(key, load, options);
      read = { body: value ?? EMPTY_PAGE, outcome, ttlMs };
    } catch (error) {
      if (!(error instanceof UnstoredPage)) throw error;
      read = { body: error.body, outcome: "bypass", ttlMs: 0 };
    }
    return limit === undefined || limit === place.size
      ? read
      : { ...read, body: cut(read.body, list, limit) };
  }
}

function placeOf(query: PageOptions, category?: string, tag?: string): PagePlace {
  const limit = pageSize(query);
  const after = query.cursor === undefined ? undefined : decodeCursor(query.cursor, /^[^\0]{1,1024}$/);
  return { category, tag, after, size: CACHED_SIZES.find((size) => size >= limit) as number };
}

function cut<Item>(body: Buffer, list: List<Item>, limit: number): Buffer {
  const { items }: Page<Item> = JSON.parse(body.toString());
  return items.length <= limit ? body : toBytes(toPage(items, limit, list.placeOf));
}

function toBytes(value: unknown): Buffer {
  return Buffer.from(JSON.stringify(value));
}
