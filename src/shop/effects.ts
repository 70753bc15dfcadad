import { randomUUID } from "node:crypto";
import type { Role } from "../redis/failures.js";
import { MAX_ITEMS } from "../support/checks.js";
import { BESTSELLERS_BOARD, cacheKeys, cacheTags, FULFILMENT_QUEUE, PRICE_DROPS_QUEUE } from "./keys.js";
import { DROPS_PER_STEP, type PriceDrop, type PriceDropStep, STEP_ATTEMPTS } from "./price-drops.js";
import { categoryKey, isInStock, type Product } from "./product.js";

/** One outbox row, as it is stored. */
export type Effect =
  | { kind: "invalidation"; keys: string[]; tags: string[] }
  | { kind: "score"; board: string; member: string; score: number }
  | { kind: "job"; queue: string; data: unknown; maxAttempts?: number }
  | { kind: "notification"; channel: string; data: unknown };

export function roleOf(effect: Effect): Role {
  return effect.kind === "invalidation" ? "cache" : "state";
}

/** Collects what must happen in Redis if a transaction commits. */
export class Effects {
  /**
   * Set by a write that finds its work done. Whoever did it may not have reached the cache yet, or has
   * died, so the invalidations that are still pending are tried before this write returns.
   */
  isRepeat = false;
  private readonly keys = new Set<string>();
  private readonly tags = new Set<string>();
  private readonly drops: PriceDrop[] = [];
  private readonly others: Effect[] = [];

  /** For a bulk write: one tag ends every cached product and page, however many rows changed. */
  catalogChanged(): void {
    this.tags.add(cacheTags.catalog);
  }

  /** Reaches the product, and each page that showed it or now does. Undefined means that it is not there. */
  productChanged(sku: string, before: Product | undefined, after: Product | undefined): void {
    this.keys.add(cacheKeys.product(sku));
    for (const product of [before, after]) if (product) this.listingChanged(product);
    if (before?.category !== after?.category) this.tags.add(cacheTags.categories);
  }

  /** Pages show only whether there is stock, so most changes leave them cached. */
  stockChanged(before: Product, after: Product): void {
    this.keys.add(cacheKeys.product(after.sku));
    if (isInStock(before) !== isInStock(after)) this.listingChanged(after);
  }

  /** Tells the products' followers. A list of any length becomes jobs of a bounded size. */
  pricesDropped(drops: Iterable<PriceDrop>): void {
    for (const { sku, price } of drops) this.drops.push({ sku, price });
  }

  orderPlaced(order: { id: string; userId: string; items: { sku: string; quantity: number }[] }): void {
    for (const { sku, quantity } of order.items) {
      this.others.push({ kind: "score", board: BESTSELLERS_BOARD, member: sku, score: quantity });
    }
    this.others.push(
      { kind: "job", queue: FULFILMENT_QUEUE, data: { orderId: order.id } },
      { kind: "notification", channel: order.userId, data: { type: "order.placed", orderId: order.id } },
    );
  }

  list(): Effect[] {
    const effects = [...this.others];
    if (this.keys.size + this.tags.size > 0) {
      effects.push({ kind: "invalidation", keys: [...this.keys], tags: [...this.tags] });
    }
    for (let start = 0; start < this.drops.length; start += DROPS_PER_STEP) {
      const data: PriceDropStep = {
        id: randomUUID(),
        drops: this.drops.slice(start, start + DROPS_PER_STEP),
      };
      effects.push({ kind: "job", queue: PRICE_DROPS_QUEUE, data, maxAttempts: STEP_ATTEMPTS });
    }
    return effects;
  }

  private listingChanged({ category, tags }: Product): void {
    this.tags.add(cacheTags.unfiltered);
    if (category !== null) this.tags.add(cacheTags.category(categoryKey(category)));
    for (const tag of tags) this.tags.add(cacheTags.tag(tag));
    // An order of many products with many tags would pass the cache's limit on one invalidation.
    if (this.tags.size <= MAX_ITEMS) return;
    this.tags.clear();
    this.catalogChanged();
  }
}
