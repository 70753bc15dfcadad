import { randomUUID } from "node:crypto";
import { UUID } from "../../postgres/columns.js";
import type { Queryable } from "../../postgres/database.js";
import {
  checkChoice,
  checkInteger,
  checkOptionNames,
  MINUTE_MS,
  warnOfUnknownOptions,
  YEAR_MS,
} from "../../support/checks.js";
import { CorralError, invalidInput } from "../../support/errors.js";
import { decodeCursor, type Page, type PageOptions, pageSize, toPage } from "../../support/page.js";
import type { Effects } from "../effects.js";
import { fromUnits, toUnits } from "../price.js";
import { checkText } from "../product.js";
import { type IdempotencyOptions, once } from "../requests.js";
import type { Writer } from "../writer.js";
import {
  type CheckedOrder,
  checkOrder,
  type NewOrder,
  ORDER_STATUSES,
  type Order,
  type OrderStatus,
} from "./order.js";
import { insertOrder, selectOrder, selectOrders, setStatus, withMetadata } from "./queries.js";
import { returnStock, takeStock } from "./stock.js";
import { ProductTurns, type TurnOptions } from "./turns.js";

/** The `orders` option of `createShop`. */
export interface OrderSettings {
  /** How long after placing an order its own user may cancel it. Default 30 minutes. */
  cancelWindowMs?: number;
}

export interface PlaceOptions extends IdempotencyOptions, TurnOptions {}

export interface CancelOptions {
  /** Cancels as this user, who may cancel only their own order, and only within `cancelWindowMs`. */
  userId?: string;
}

export interface OrderQuery extends PageOptions {
  /** Only this user's orders. */
  userId?: string;
  /** Only orders with this status. */
  status?: OrderStatus;
  /** Only orders placed at or after this: a Date, an ISO time with its offset, or a date, which is in UTC. */
  since?: Date | string;
  /** Only orders placed before this. */
  until?: Date | string;
}

export function checkOrderSettings(settings: OrderSettings = {}): Required<OrderSettings> {
  checkOptionNames(settings, ["cancelWindowMs"], "orders.");
  const { cancelWindowMs = 30 * MINUTE_MS } = settings;
  return { cancelWindowMs: checkInteger("orders.cancelWindowMs", cancelWindowMs, 0, YEAR_MS) };
}

/** Places, finds, cancels and fulfils orders. Each change has its effects in Redis once, through the outbox. */
export class Orders {
  private readonly turns = new ProductTurns();

  /** @internal */
  constructor(
    private readonly database: Queryable,
    private readonly writer: Writer,
    private readonly settings: Required<OrderSettings>,
  ) {}

  /** Takes the stock and records the order, all or nothing. */
  async place(newOrder: NewOrder, options: PlaceOptions = {}): Promise<Order> {
    warnOfUnknownOptions("orders.place", options, ["idempotencyKey", "signal", "maxWaiting"]);
    const { idempotencyKey, signal, maxWaiting } = options;
    if (maxWaiting !== undefined) checkInteger("maxWaiting", maxWaiting, 1, Number.MAX_SAFE_INTEGER);
    const checked = checkOrder(newOrder);
    const request = { idempotencyKey, resource: "orders", body: requestBody(checked) };
    const order = await this.turns.run([...checked.quantities.keys()], options, () =>
      this.writer.write(async (tx, effects) => {
        signal?.throwIfAborted();
        const order = await once(tx, effects, request, () => create(tx, effects, checked));
        signal?.throwIfAborted();
        return order;
      }),
    );
    // A first reply that version 0.1 stored lacks these fields.
    return withMetadata({ ...order, ...JUST_PLACED, reference: checked.reference }, checked.metadata);
  }

  /** The order, or null if there is none. */
  get(id: string): Promise<Order | null> {
    return selectOrder(this.database, id);
  }

  /** A page of orders, newest first. */
  async list(query: OrderQuery = {}): Promise<Page<Order>> {
    warnOfUnknownOptions("orders.list", query, ["userId", "status", "since", "until", "limit", "cursor"]);
    const { userId, status, since, until, cursor } = query;
    const limit = pageSize(query);
    const filter = {
      userId: userId === undefined ? null : checkText("userId", userId),
      status: status === undefined ? null : checkChoice("status", status, ORDER_STATUSES),
      since: since === undefined ? null : checkTime("since", since),
      until: until === undefined ? null : checkTime("until", until),
      after: cursor === undefined ? null : decodeCursor(cursor, UUID),
    };
    return toPage(await selectOrders(this.database, filter, limit + 1), limit, ({ id }) => id);
  }

  /**
   * Returns the order's stock, takes its units off `bestsellers`, cancels its job and tells its user, once
   * however often it is called. Null if there is no such order, and WRONG_ORDER_STATE if it was fulfilled.
   */
  async cancel(id: string, options: CancelOptions = {}): Promise<Order | null> {
    checkOptionNames(options, ["userId"]);
    const { userId } = options;
    if (userId !== undefined) checkText("userId", userId);
    return this.writer.write(async (tx, effects) => {
      const before = await selectOrder(tx, id, "FOR UPDATE");
      if (!before || (userId !== undefined && before.userId !== userId)) return null;
      effects.isRepeat = isAlready(before, "cancelled");
      if (effects.isRepeat) return before;
      if (userId !== undefined) this.checkWindow(before);
      const { order, uncounted } = await setStatus(tx, id, "cancelled");
      await returnStock(tx, effects, order, uncounted);
      effects.orderCancelled(order);
      return order;
    });
  }

  /**
   * Marks the order as fulfilled, after which it cannot be cancelled. A repeat changes nothing. Null if
   * there is no such order, and WRONG_ORDER_STATE if it was cancelled.
   */
  fulfil(id: string): Promise<Order | null> {
    return this.writer.write(async (tx) => {
      const before = await selectOrder(tx, id, "FOR UPDATE");
      if (!before || isAlready(before, "fulfilled")) return before;
      return (await setStatus(tx, id, "fulfilled")).order;
    });
  }

  private checkWindow({ createdAt }: Order): void {
    const { cancelWindowMs } = this.settings;
    // An instance whose clock is behind sees a negative age.
    if (Math.max(Date.now() - Date.parse(createdAt), 0) < cancelWindowMs) return;
    throw new CorralError("FORBIDDEN", "the time to cancel this order yourself has passed. Ask the shop.", {
      cancelWindowMs,
    });
  }
}

const JUST_PLACED = { status: "placed", fulfilledAt: null, cancelledAt: null } as const;

/** Without the optional fields it is the request that version 0.1 stored, so a retry may reach either version. */
function requestBody({ userId, quantities, ...optional }: CheckedOrder): unknown[] {
  const body = [userId, [...quantities]];
  return Object.values(optional).every((value) => value === null)
    ? body
    : [...body, { ...optional, metadata: JSON.parse(optional.metadata ?? "null") }];
}

async function create(tx: Queryable, effects: Effects, checked: CheckedOrder) {
  const { userId, quantities, expectedTotal, reference, metadata } = checked;
  const { items, uncounted } = await takeStock(tx, effects, quantities);
  const total = fromUnits(items.reduce((sum, item) => sum + toUnits(item.price) * BigInt(item.quantity), 0n));
  if (expectedTotal !== null && expectedTotal !== total) {
    const detail = `the total is now ${total}, not ${expectedTotal}. Nothing was ordered.`;
    throw new CorralError("PRICE_CHANGED", detail, { total });
  }
  const createdAt = new Date().toISOString();
  const order = { id: randomUUID(), userId, total, items, createdAt };
  await insertOrder(tx, { ...order, ...JUST_PLACED, reference, metadata }, uncounted);
  effects.orderPlaced(order);
  return order;
}

/** False while the order is `placed`. The other end of its life is an error. */
function isAlready({ status }: Order, wanted: OrderStatus): boolean {
  if (status === "placed" || status === wanted) return status === wanted;
  throw new CorralError("WRONG_ORDER_STATE", `the order was ${status}, so it cannot be ${wanted}.`, {
    orderStatus: status,
  });
}

const ISO_TIME = /^([1-9]\d{3}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d{1,9})?)?(Z|[+-]\d\d:\d\d))?$/;

function checkTime(field: string, time: unknown): string {
  const text = time instanceof Date ? time.toJSON() : time;
  const [, day] = (typeof text === "string" && ISO_TIME.exec(text)) || [];
  // Date reads 30 February as a day in March.
  const iso = day && new Date(day).toJSON()?.startsWith(day) && new Date(text as string).toJSON();
  if (iso && !iso.startsWith("+")) return iso;
  throw invalidInput(field, "must be a date or a time with its offset, such as 2026-03-02T09:30:00Z");
}
