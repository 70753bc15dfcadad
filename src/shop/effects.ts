import { randomUUID } from "node:crypto";
import { OutboxEffects } from "../postgres/outbox/effects.js";
import type { NewRow } from "../postgres/outbox/stored.js";
import { MAX_ITEMS } from "../support/checks.js";
import { BESTSELLERS_BOARD, cacheKeys, cacheTags, FULFILMENT_QUEUE, PRICE_DROPS_QUEUE } from "./keys.js";
import { DROPS_PER_STEP, type PriceDrop, type PriceDropStep, STEP_ATTEMPTS } from "./price-drops.js";
import { categoryKey, isInStock, type Product } from "./product.js";

/** Up to this many lines, each gets a row that version 0.1 can deliver after a rollback. More share one marker in Redis. */
const MAX_SCORE_ROWS = 4;

type OrderLines = { id: string; userId: string; items: { sku: string; quantity: number }[] };

/** The outbox's effects, and what each change of the shop needs of them. */
export class Effects extends OutboxEffects {
  /**
   * Set by a write that finds its work done. Whoever did it may not have reached the cache yet, or has
   * died, so the invalidations that are still pending are tried before this write returns.
   */
  isRepeat = false;
  private readonly keys = new Set<string>();
  private readonly tags = new Set<string>();
  private readonly drops: PriceDrop[] = [];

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

  /** Adds the order's units to `bestsellers`, queues its fulfilment and tells its user. */
  orderPlaced({ id: orderId, userId, items }: OrderLines): void {
    const board = BESTSELLERS_BOARD;
    const scores = items.map(({ sku, quantity }) => ({ member: sku, score: quantity }));
    if (scores.length > MAX_SCORE_ROWS) this.add({ kind: "scores", board, mode: "add", items: scores });
    else for (const score of scores) this.add({ kind: "score", board, ...score }, "every version");
    this.add(
      { kind: "job", queue: FULFILMENT_QUEUE, data: { orderId }, options: { key: orderId } },
      "every version",
    );
    this.add(
      { kind: "notification", channel: userId, data: { type: "order.placed", orderId } },
      "every version",
    );
  }

  /** Undoes `orderPlaced`, and tells the user. */
  orderCancelled({ id: orderId, userId, items, createdAt }: OrderLines & { createdAt: string }): void {
    const scores = items.map(({ sku, quantity }) => ({ member: sku, score: -quantity }));
    this.add({ kind: "scores", board: BESTSELLERS_BOARD, mode: "add", at: createdAt, items: scores });
    this.add({ kind: "cancellation", queue: FULFILMENT_QUEUE, key: orderId, data: { orderId } });
    this.publish(userId, { type: "order.cancelled", orderId });
  }

  /** @internal */
  override seal(): NewRow[] {
    this.addInvalidations(this.keys, this.tags, "every version");
    for (let start = 0; start < this.drops.length; start += DROPS_PER_STEP) {
      const data: PriceDropStep = {
        id: randomUUID(),
        drops: this.drops.slice(start, start + DROPS_PER_STEP),
      };
      this.add({ kind: "job", queue: PRICE_DROPS_QUEUE, data, maxAttempts: STEP_ATTEMPTS }, "every version");
    }
    return super.seal();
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
