import { nextTick } from "node:process";
import { setImmediate } from "node:timers";

/** Small enough that Node prepares one batch while Redis runs the one before. */
const MAX_ITEMS = 64;

/**
 * What one batch may cost, in bytes that Lua takes in or gives back: a few milliseconds of Redis's time.
 * An item that costs this much travels alone.
 */
export const MAX_BATCH_COST = 512 * 1024;

/** The cost of a `redis.call`, or of one field or entry that a script walks over. */
export const STEP_COST = 100;

/** The order key of a call that touches objects which it cannot name, such as all entries with a tag. */
export const EVERY_OBJECT = Symbol("every object");

/**
 * Names the object that a call reads or writes, usually by its first Redis key. Calls with one order key
 * reach Redis in the order made, whichever batches carry them. `null` is for a call whose order does not matter.
 */
export type OrderKey = string | typeof EVERY_OBJECT | null;

/** Sends a batch, and gives one result or one Error for each item, in order. */
export type SendBatch<Item, Result> = (items: Item[]) => Promise<(Result | Error)[]>;

interface WaitingBatch {
  batcher: { dispatch(batch: WaitingBatch): Promise<void>; closeBatches(): void };
  /** How many batches are sent before it. */
  place: number;
}

interface Batch<Item, Result> extends WaitingBatch {
  items: Item[];
  callers: { resolve: (result: Result) => void; reject: (error: unknown) => void }[];
  cost: number;
}

/** The batches of one connection that wait for the end of this turn of the event loop. */
export class Tick {
  private waiting: WaitingBatch[] = [];
  /** The place of the last batch that holds each order key. */
  private lastPlaces = new Map<string, number>();
  private scheduled = false;

  private readonly end = () => {
    this.scheduled = false;
    this.flush();
  };

  /** `isIdle` tells that Redis has nothing to work on, so that waiting for company would waste its time. */
  constructor(private readonly isIdle: () => boolean) {}

  /** Puts a new batch last in line. */
  defer(batch: WaitingBatch): void {
    batch.place = this.waiting.push(batch) - 1;
    if (this.scheduled) return;
    this.scheduled = true;
    if (this.isIdle()) nextTick(this.end);
    else setImmediate(this.end);
  }

  /** Follow, unfollow, follow: if the third call joined the batch of the first, it would run second. */
  wouldOvertake({ place }: WaitingBatch, orderKey: string): boolean {
    return place < this.waiting.length - 1 && (this.lastPlaces.get(orderKey) ?? 0) > place;
  }

  noteOrder({ place }: WaitingBatch, orderKey: string): void {
    // Nothing can overtake the first batch, so a tick that has only one pays nothing.
    if (place > 0) this.lastPlaces.set(orderKey, place);
  }

  holdsOnly(batcher: WaitingBatch["batcher"]): boolean {
    return this.waiting.every((batch) => batch.batcher === batcher);
  }

  /** Sends them now, oldest first, so that a later command does not overtake them. */
  flush(): void {
    // Sending one batch may begin another.
    while (this.waiting.length > 0) {
      const batches = this.waiting;
      this.waiting = [];
      if (this.lastPlaces.size > 0) this.lastPlaces = new Map();
      for (const batch of batches) batch.batcher.closeBatches();
      for (const batch of batches) void batch.batcher.dispatch(batch);
    }
  }
}

/** Gathers the items of one turn of the event loop. No item joins a batch that was already sent. */
export class Batcher<Item, Result> {
  private open = new Map<string | number, Batch<Item, Result>>();

  constructor(
    private readonly tick: Tick,
    private readonly send: SendBatch<Item, Result>,
    private readonly maxItems = MAX_ITEMS,
  ) {}

  /**
   * Only items of one `group` travel together. `cost` is roughly the bytes of the item's payload and of
   * its reply, plus `STEP_COST` for each step of its work that grows with them.
   */
  add(item: Item, group: string | number = 0, cost = 0, orderKey: OrderKey = null): Promise<Result> {
    const { tick } = this;
    if (orderKey === EVERY_OBJECT && !tick.holdsOnly(this)) tick.flush();
    const isOrdered = typeof orderKey === "string";
    const open = this.open.get(group);
    const fits = open && open.cost + cost <= MAX_BATCH_COST;
    const batch = fits && !(isOrdered && tick.wouldOvertake(open, orderKey)) ? open : this.begin(group);
    if (isOrdered) tick.noteOrder(batch, orderKey);
    const result = new Promise<Result>((resolve, reject) => batch.callers.push({ resolve, reject }));
    batch.items.push(item);
    batch.cost += cost;
    if (batch.items.length >= this.maxItems || batch.cost >= MAX_BATCH_COST) tick.flush();
    return result;
  }

  /** For the tick, which is about to send them. */
  closeBatches(): void {
    // Not clear(): V8 keeps a cleared map's entries until a full collection, which would age every batch.
    if (this.open.size > 0) this.open = new Map();
  }

  /** For the tick. */
  async dispatch({ items, callers }: Batch<Item, Result>): Promise<void> {
    try {
      const results = await this.send(items);
      callers.forEach((caller, index) => {
        const result = results[index];
        if (result instanceof Error) caller.reject(result);
        else caller.resolve(result as Result);
      });
    } catch (error) {
      for (const caller of callers) caller.reject(error);
    }
  }

  private begin(group: string | number): Batch<Item, Result> {
    const batch: Batch<Item, Result> = { batcher: this, place: 0, items: [], callers: [], cost: 0 };
    this.open.set(group, batch);
    this.tick.defer(batch);
    return batch;
  }
}
