import { unavailable, wasCancelled } from "../../postgres/failures.js";
import { CorralError, hasCode } from "../../support/errors.js";
import { Semaphore } from "../../support/semaphore.js";

/** One holds the product's row, and two stand ready. More would only wait for it, each on a connection. */
const ORDERS_AT_ONCE = 3;
const WAIT_LIMIT = { ms: 10_000, late: () => unavailable("has too many orders of this product waiting") };
/** Orders of different products do not wait for each other's rows, so more of them may be in line. */
const ALL_PRODUCTS_FACTOR = 4;

export interface TurnOptions {
  /** Gives the order up if it aborts before the commit, as when the buyer has left. It rejects with the reason. */
  signal?: AbortSignal;
  /** Refuses it with BUSY if this process has that many orders of one of its products under way, or four times as many in all. */
  maxWaiting?: number;
}

/** Makes the orders of one product wait in this process, so that a rush for it leaves the pool to others. */
export class ProductTurns {
  private readonly products = new Map<string, { turns: Semaphore; orders: number }>();
  private orders = 0;

  async run<Result>(skus: string[], options: TurnOptions, work: () => Promise<Result>): Promise<Result> {
    this.checkRoom(skus, options.maxWaiting ?? Infinity);
    // In one order, so that two orders never wait for each other.
    const lines = skus.toSorted().map((sku) => this.join(sku));
    let held = 0;
    this.orders++;
    try {
      for (const turns of lines) {
        await turns.acquire(options.signal);
        held++;
      }
      return await work();
    } catch (error) {
      // Those behind would each wait in turn to hear the same.
      if (held === lines.length && hasCode(error, "DATABASE_UNAVAILABLE")) {
        // A statement that timed out on one of several rows says nothing about the others.
        if (lines.length === 1 || !wasCancelled(error)) for (const turns of lines) turns.refuseWaiting(error);
      }
      throw error;
    } finally {
      this.orders--;
      for (const turns of lines.slice(0, held)) turns.release();
      for (const sku of skus) this.leave(sku);
    }
  }

  private checkRoom(skus: string[], maxWaiting: number): void {
    const isFull = (sku: string) => (this.products.get(sku)?.orders ?? 0) >= maxWaiting;
    if (this.orders < ALL_PRODUCTS_FACTOR * maxWaiting && !skus.some(isFull)) return;
    throw new CorralError(
      "BUSY",
      "too many orders are waiting, so this one was not placed. Try again shortly.",
    );
  }

  private join(sku: string): Semaphore {
    const product = this.products.get(sku) ?? { turns: new Semaphore(ORDERS_AT_ONCE, WAIT_LIMIT), orders: 0 };
    this.products.set(sku, product);
    product.orders++;
    return product.turns;
  }

  private leave(sku: string): void {
    const product = this.products.get(sku);
    if (product && --product.orders === 0) this.products.delete(sku);
  }
}
