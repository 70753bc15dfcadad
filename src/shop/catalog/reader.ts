import type { Queryable } from "../../postgres/database.js";
import type { Relay } from "../../postgres/outbox/relay.js";
import { MAX_ITEMS, MINUTE_MS, warnOfUnknownOptions } from "../../support/checks.js";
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
import { checkSku, isInStock, type Product } from "../product.js";
import { CacheBudget } from "./cache-budget.js";
import {
  categoryList,
  type List,
  productList,
  selectPage,
  selectProduct,
  selectProducts,
} from "./queries.js";
import { checkBasketQuery, checkFilters, type Filters, meets, type ProductQuery, searchOf } from "./query.js";
import { ReadLimit } from "./read-limit.js";
import { type Search, selectSearchPage } from "./search.js";
import type { CatalogSettings } from "./settings.js";

/** A reply as ready JSON, with how the cache served it. */
export interface CachedJson {
  /** Shared between readers: do not write to it. */
  body: Buffer;
  /** `collapsed` shared another's load, and `bypass` was loaded and not stored. */
  outcome: "hit" | "loaded" | "collapsed" | "bypass" | "stale";
  /** The life that the entry has left. */
  ttlMs: number;
}

const PRODUCT_TTL_MS = 5 * MINUTE_MS;
/** Any other limit is cut from the next size up, so that a list is not cached a thousand times over. */
const CACHED_SIZES = [10, 20, 25, DEFAULT_PAGE_SIZE, 100, 200, 500, MAX_ITEMS];
/** First pages up to this size are what a shop shows all day, so they are always stored. */
const MAX_EVERYDAY_SIZE = 100;
/** Of the pool's ten. A flood of different pages, which no cache can merge, leaves the rest to orders. */
const CONNECTIONS_FOR_READS = 6;
/** Of those six, so that a flood of searches leaves some to the category pages. */
const CONNECTIONS_FOR_SEARCHES = 3;
/** One that waits holds a place among the cache's 100 loads. */
const MAX_SEARCHES = 64;
/** Short, which suits a category that was made up. */
const EMPTY_PAGE_TTL_MS = 5_000;
const EMPTY_PAGE = toBytes({ items: [], next: null });
const WARM_CATEGORIES = 200;
const WARM_CONCURRENCY = 4;

/** A loaded page. Without a body it is empty, which the cache remembers only briefly. */
interface Loaded {
  body: Buffer | undefined;
  isToBeStored: boolean;
}

/** The catalog's reads, through the cache, as ready JSON. */
export class CatalogReader {
  private readonly database: Queryable;
  private readonly searchDatabase: Queryable;
  private readonly budgets: Record<"pages" | "searches" | "baskets", CacheBudget>;

  /** @internal */
  constructor(
    private readonly kit: Toolkit,
    database: Queryable,
    private readonly relay: Relay,
    private readonly onError: ErrorListener,
    private readonly settings: Required<CatalogSettings>,
  ) {
    this.database = new ReadLimit(database, CONNECTIONS_FOR_READS);
    this.searchDatabase = new ReadLimit(this.database, CONNECTIONS_FOR_SEARCHES, MAX_SEARCHES);
    const { budgetBytes, ttlMs, jitterMs, staleIfErrorMs } = settings;
    this.budgets = {
      pages: new CacheBudget(budgetBytes, ttlMs + jitterMs + staleIfErrorMs),
      searches: new CacheBudget(budgetBytes, ttlMs + jitterMs),
      baskets: new CacheBudget(budgetBytes, PRODUCT_TTL_MS + staleIfErrorMs),
    };
  }

  /** `catalog.get`. */
  async get(sku: string): Promise<CachedJson | null> {
    const key = cacheKeys.product(checkSku("sku", sku));
    if (this.relay.mending) await this.relay.mending;
    const load = () => selectProduct(this.database, sku).then((product) => product && toBytes(product));
    const { value, outcome, ttlMs } = await this.kit.cache.read(key, load, {
      ttlMs: PRODUCT_TTL_MS,
      staleIfErrorMs: this.settings.staleIfErrorMs,
      tags: [cacheTags.catalog],
    });
    return value ? { body: value, outcome, ttlMs } : null;
  }

  /** `catalog.list`. */
  async list(query: ProductQuery = {}): Promise<CachedJson> {
    const filters = checkFilters(query);
    if (query.sku !== undefined) return this.basketPage(checkBasketQuery(query), filters);
    const search = searchOf(query, filters);
    if (search) return this.search(search);
    const place = placeOf(query, filters.category, filters.tag);
    return this.page(productList, place, query.limit, cacheKeys.products(place), cacheTagOf(filters));
  }

  /** `catalog.categories`. */
  async categories(query: PageOptions = {}): Promise<CachedJson> {
    warnOfUnknownOptions("catalog.categories", query, ["limit", "cursor"]);
    const place = placeOf(query);
    return this.page(categoryList, place, query.limit, cacheKeys.categories(place), cacheTags.categories);
  }

  /** @internal Reads the entries that `get` does. */
  async basket(skus: string[]): Promise<{ products: Product[]; outcome: CachedJson["outcome"] }> {
    const budget = this.budgets.baskets;
    const skuByKey = new Map(skus.map((sku) => [cacheKeys.product(sku), sku]));
    const unstored = new Set<unknown>();
    let outcome: CachedJson["outcome"] = "hit";
    const load = async (keys: string[]) => {
      const wanted = keys.map((key) => skuByKey.get(key) as string);
      const found = await selectProducts(this.database, wanted);
      const bodies = wanted.map((sku) => (found.has(sku) ? toBytes(found.get(sku)) : undefined));
      for (const [at, body] of bodies.entries()) {
        if (!budget.admit(keys[at] as string, body?.length ?? 0)) unstored.add(body);
      }
      outcome = unstored.size > 0 ? "bypass" : "loaded";
      return bodies;
    };
    if (this.relay.mending) await this.relay.mending;
    const bodies = await this.kit.cache.getOrLoadMany([...skuByKey.keys()], load, {
      ttlMs: (body) => (unstored.has(body) ? 0 : PRODUCT_TTL_MS),
      notFoundTtlMs: budget.hasRoom() ? undefined : 0,
      staleIfErrorMs: this.settings.staleIfErrorMs,
      tags: [cacheTags.catalog],
    });
    return { products: bodies.flatMap((body) => (body ? JSON.parse(body.toString()) : [])), outcome };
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

  private async basketPage(skus: string[], filters: Filters): Promise<CachedJson> {
    const { products, outcome } = await this.basket(skus);
    const items = products
      .filter((product) => meets(product, filters))
      .map((product) => ({ ...product, inStock: isInStock(product) }));
    return { body: toBytes({ items, next: null }), outcome, ttlMs: 0 };
  }

  private search(search: Search): Promise<CachedJson> {
    const key = cacheKeys.search(search);
    const [database, budget] = isBrowsing(search)
      ? [this.database, this.budgets.pages]
      : [this.searchDatabase, this.budgets.searches];
    // Few are asked for twice, so none is kept past its end.
    return this.read(key, cacheTagOf(search), 0, async () => {
      const body = toBytes(await selectSearchPage(database, search));
      return { body, isToBeStored: budget.admit(key, body.length) };
    });
  }

  private async page<Item>(
    list: List<Item>,
    place: PagePlace,
    limit: number | undefined,
    key: string,
    tag: string,
  ): Promise<CachedJson> {
    const read = await this.read(key, tag, this.settings.staleIfErrorMs, async () => {
      const { page, cursorExists } = await selectPage(this.database, list, place);
      if (cursorExists && page.items.length === 0) return { body: undefined, isToBeStored: true };
      const body = toBytes(page);
      const isToBeStored = isEveryday(place) || (cursorExists && this.budgets.pages.admit(key, body.length));
      return { body, isToBeStored };
    });
    return limit === undefined || limit === place.size
      ? read
      : { ...read, body: cut(read.body, list, limit) };
  }

  private async read(
    key: string,
    tag: string,
    staleIfErrorMs: number,
    select: () => Promise<Loaded>,
  ): Promise<CachedJson> {
    const { jitterMs, refreshAheadMs } = this.settings;
    let lifeMs = this.settings.ttlMs;
    const load = async () => {
      const { body, isToBeStored } = await select();
      if (!isToBeStored) lifeMs = 0;
      return body;
    };
    if (this.relay.mending) await this.relay.mending;
    const { value, outcome, ttlMs } = await this.kit.cache.read(key, load, {
      ttlMs: () => lifeMs,
      notFoundTtlMs: Math.min(EMPTY_PAGE_TTL_MS, lifeMs),
      jitterMs,
      refreshAheadMs,
      staleIfErrorMs,
      tags: [cacheTags.catalog, tag],
    });
    return { body: value ?? EMPTY_PAGE, outcome, ttlMs };
  }
}

/** Every write that could change the list invalidates this tag. */
function cacheTagOf({ category, tag }: Filters): string {
  if (category !== undefined) return cacheTags.category(category);
  return tag === undefined ? cacheTags.unfiltered : cacheTags.tag(tag);
}

function isEveryday({ category, tag, after, size }: PagePlace): boolean {
  return after === undefined && size <= MAX_EVERYDAY_SIZE && (category === undefined || tag === undefined);
}

/** The first page of a list in another order is a category page too, which no flood of searches may crowd out. */
function isBrowsing({ q, minPrice, maxPrice, inStock, after }: Search): boolean {
  return (q ?? minPrice ?? maxPrice ?? after) === undefined && inStock !== false;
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
