import type { Database } from "../postgres/database.js";
import { MigratedDatabase } from "../postgres/migrations.js";
import { OutboxBacklog } from "../postgres/outbox/backlog.js";
import { Relay } from "../postgres/outbox/relay.js";
import { DEFAULT_DATABASE_TIMEOUT_MS, PostgresPool } from "../postgres/pool.js";
import { RecurringTask } from "../postgres/recurring-task.js";
import { checkInteger, MINUTE_MS, warnOfUnknownOptions } from "../support/checks.js";
import { CorralError, type ErrorListener } from "../support/errors.js";
import { warnOfErrors } from "../support/warnings.js";
import type { Toolkit } from "../toolkit.js";
import { Catalog } from "./catalog/catalog.js";
import { CatalogReader } from "./catalog/reader.js";
import { type CatalogSettings, checkSettings } from "./catalog/settings.js";
import { BulkWriter, ProductFiles } from "./files/index.js";
import { cacheTags } from "./keys.js";
import { checkOrderSettings, type OrderSettings, Orders } from "./orders/orders.js";
import { workPriceDrops } from "./price-drops.js";
import { pruneRequests } from "./requests.js";
import { SHOP_STEPS } from "./schema.js";
import { Writer } from "./writer.js";

export interface ShopOptions {
  /** The cache of the catalog, and where the effects of orders go. */
  kit: Toolkit;
  /** A Postgres URL, for a pool of 10, or a `Database` of your own. The shop closes either. */
  database: string | Database;
  /** How long a statement may take when `database` is a URL. Default 1,250. */
  databaseTimeoutMs?: number;
  /** How the catalog is cached. */
  catalog?: CatalogSettings;
  /** The rules for orders. */
  orders?: OrderSettings;
  /** Receives the errors of background work, such as an effect that must be retried. By default they are process warnings. */
  onError?: ErrorListener;
}

export interface Shop {
  /** Products, read through the cache. */
  catalog: Catalog;
  /** Places, finds, cancels and fulfils orders. */
  orders: Orders;
  /** The effects that have not reached Redis yet. */
  outbox: OutboxBacklog;
  /** CSV import and export. */
  files: ProductFiles;
  /** For SQL of your own. */
  database: Database;
  /** For a write of your own that the cache must hear of. */
  writer: Writer;
  /** Caches the first page of up to 200 categories. A failure goes to `onError`. */
  warm(): Promise<void>;
  /** Whether Postgres answers now. */
  health(): Promise<"up" | "down">;
  /** Finishes the deliveries under way and closes the database. Close the toolkit after it. */
  close(): Promise<void>;
}

/** Migrates the database and starts the outbox's relay. If Postgres is away, both wait for it in the background. */
export async function createShop(options: ShopOptions): Promise<Shop> {
  const { kit, databaseTimeoutMs = DEFAULT_DATABASE_TIMEOUT_MS, onError = warnOfErrors() } = options;
  if (!kit || !options.database)
    throw new CorralError("INVALID_SETTING", "createShop needs kit and database.");
  checkInteger("databaseTimeoutMs", databaseTimeoutMs, 1, MINUTE_MS);
  warnOfUnknownOptions("createShop", options, [
    "kit",
    "database",
    "databaseTimeoutMs",
    "catalog",
    "orders",
    "onError",
  ]);
  const catalogSettings = checkSettings(options.catalog);
  const orderSettings = checkOrderSettings(options.orders);
  const server =
    typeof options.database === "string"
      ? PostgresPool.at(options.database, databaseTimeoutMs)
      : options.database;
  const database = await MigratedDatabase.open(server, SHOP_STEPS, onError);
  // However many invalidations the cache has missed, the catalog's tag stands for all of the shop's.
  const onCacheBehind = () => kit.cache.invalidateTag(cacheTags.catalog);
  const relay = new Relay({ kit, database, onError, onCacheBehind });
  const writer = new Writer(kit, database, relay);
  const bulk = new BulkWriter(database, writer);
  const reader = new CatalogReader(kit, bulk, relay, onError, catalogSettings);
  await relay.start();
  const pruning = new RecurringTask(() => pruneRequests(database), MINUTE_MS, onError);
  void pruning.run();
  const priceDrops = workPriceDrops(kit);

  let closing: Promise<void> | undefined;
  return {
    catalog: new Catalog(reader, writer),
    orders: new Orders(database, writer, orderSettings),
    outbox: new OutboxBacklog(database),
    files: new ProductFiles(bulk),
    database,
    writer,
    warm: () => reader.warm().catch(onError),
    health: () =>
      database
        .ready()
        .then<unknown>(() => (server instanceof PostgresPool ? server.ping() : bulk.query("SELECT 1")))
        .then(
          () => "up",
          () => "down",
        ),
    close() {
      closing ??= Promise.all([relay.close(), priceDrops.close(), pruning.stop()]).then(() =>
        database.close(),
      );
      return closing;
    },
  };
}
