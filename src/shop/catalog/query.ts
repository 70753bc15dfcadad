import { checkChoice, checkFlag, checkList, warnOfUnknownOptions } from "../../support/checks.js";
import { invalidInput } from "../../support/errors.js";
import { type PageOptions, pageSize } from "../../support/page.js";
import { checkPrice, toUnits } from "../price.js";
import { categoryKey, checkSku, checkText, isInStock, type Product } from "../product.js";
import type { Search } from "./search.js";
import { type ProductSort, readPosition, SORT_NAMES } from "./sorts.js";
import { wordsOf } from "./words.js";

export const MAX_BASKET = 200;

/** Which products to list. A product must meet every condition. */
export interface ProductQuery extends PageOptions {
  /** In any letter case. */
  category?: string;
  /** Exactly this tag. */
  tag?: string;
  /**
   * Up to 16 words. Each must be a word of the SKU, name, category or tags, or the start of one, whatever
   * the case and accents. A product whose SKU is all of `q` comes first.
   */
  q?: string;
  /** Default `sku`. */
  sort?: ProductSort;
  /** This price or more. */
  minPrice?: string | number;
  /** This price or less. */
  maxPrice?: string | number;
  /** True for what can be ordered, and false for what is sold out. */
  inStock?: boolean;
  /** Only these, up to 200, in this order and as one page. Not with `q`, `sort`, `limit` or `cursor`. */
  sku?: readonly string[];
}

const OPTIONS = ["category", "tag", "q", "sort", "minPrice", "maxPrice", "inStock", "sku", "limit", "cursor"];

/** A query's conditions, checked. `category` is a `categoryKey`. */
export interface Filters {
  category: string | undefined;
  tag: string | undefined;
  minPrice: string | undefined;
  maxPrice: string | undefined;
  inStock: boolean | undefined;
}

export function checkFilters(query: ProductQuery): Filters {
  warnOfUnknownOptions("catalog.list", query, OPTIONS);
  const { category, tag, minPrice, maxPrice, inStock } = query;
  if (inStock !== undefined) checkFlag("inStock", inStock);
  const filters = {
    category: category === undefined ? undefined : categoryKey(checkText("category", category)),
    tag: tag === undefined ? undefined : checkText("tag", tag),
    minPrice: minPrice === undefined ? undefined : checkPrice("minPrice", minPrice),
    maxPrice: maxPrice === undefined ? undefined : checkPrice("maxPrice", maxPrice),
    inStock,
  };
  if (filters.minPrice && filters.maxPrice && toUnits(filters.minPrice) > toUnits(filters.maxPrice)) {
    throw invalidInput("minPrice", "must not be above maxPrice");
  }
  return filters;
}

/** Undefined for a plain list: by SKU, in a category or under a tag. */
export function searchOf(query: ProductQuery, filters: Filters): Search | undefined {
  const sort = query.sort === undefined ? "sku" : checkChoice("sort", query.sort, SORT_NAMES);
  // An empty search box asks for everything.
  const typed = typeof query.q === "string" ? query.q.trim() || undefined : query.q;
  if (sort === "sku" && (typed ?? filters.minPrice ?? filters.maxPrice ?? filters.inStock) === undefined) {
    return undefined;
  }
  const q = typed === undefined ? undefined : checkText("q", typed);
  // Here, and not in the load, where it would count as a failure of the database.
  if (q !== undefined) wordsOf(q);
  const after = query.cursor === undefined ? undefined : readPosition(sort, query.cursor);
  return { ...filters, q, sort, after, size: pageSize(query) };
}

/** The SKUs once each, in the order given. */
export function checkBasket(field: string, skus: readonly string[]): string[] {
  return [...new Set(Array.from(checkList(field, skus, MAX_BASKET), (sku) => checkSku(field, sku)))];
}

export function checkBasketQuery(query: ProductQuery): string[] {
  const stray = (["q", "sort", "limit", "cursor"] as const).find((name) => query[name] !== undefined);
  if (stray) throw invalidInput(stray, "cannot be given with sku, which gives one page in the order asked");
  return checkBasket("sku", query.sku ?? []);
}

export function meets(product: Product, { category, tag, minPrice, maxPrice, inStock }: Filters): boolean {
  return (
    (category === undefined || (product.category !== null && categoryKey(product.category) === category)) &&
    (tag === undefined || product.tags.includes(tag)) &&
    (minPrice === undefined || toUnits(product.price) >= toUnits(minPrice)) &&
    (maxPrice === undefined || toUnits(product.price) <= toUnits(maxPrice)) &&
    (inStock === undefined || isInStock(product) === inStock)
  );
}
