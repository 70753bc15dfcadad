import type { Database } from "../postgres/database.js";
import { throwUnlessOutage } from "../postgres/failures.js";
import { MigratedDatabase } from "../postgres/migrations.js";
import { Relay } from "../postgres/outbox/relay.js";
import { Sender } from "../postgres/outbox/sender.js";
import { DEFAULT_DATABASE_TIMEOUT_MS, PostgresPool } from "../postgres/pool.js";
import { checkInteger, MINUTE_MS } from "../support/checks.js";
import { CorralError, type ErrorListener } from "../support/errors.js";
import type { Toolkit } from "../toolkit.js";
import { Catalog } from "./catalog/catalog.js";
import { CatalogReader } from "./catalog/reader.js";
import { type CatalogSettings, checkSettings } from "./catalog/settings.js";
import { DatabaseShare } from "./catalog/share.js";
import { BulkWriter, ProductFiles } from "./files/index.js";
import { Orders } from "./orders.js";
import { workPriceDrops } from "./price-drops.js";
import { SHOP_STEPS } from "./schema.js";
import { Writer } from "./writer.js";

export interface ShopOptions {
  kit: Toolkit;
  /** A Postgres URL, for a pool of 10, or a `Database` of your own. The shop closes either. */
  database: string | Database;
  /** How long a statement may take when `database` is a URL. Default 1,250. */
  databaseTimeoutMs?: number;
  catalog?: CatalogSettings;
  /** Receives the errors of background work, such as an effect that must be retried. By default they are dropped. */
  onError?: ErrorListener;
}

export interface Shop {
  catalog: Catalog;
  orders: Orders;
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
  const { kit, databaseTimeoutMs = DEFAULT_DATABASE_TIMEOUT_MS, onError = () => undefined } = options;
  if (!kit || !options.database)
    throw new CorralError("INVALID_SETTING", "createShop needs kit and database.");
  checkInteger("databaseTimeoutMs", databaseTimeoutMs, 1, MINUTE_MS);
  const server =
    typeof options.database === "string"
      ? PostgresPool.at(options.database, databaseTimeoutMs)
      : options.database;
  const database = new MigratedDatabase(server, SHOP_STEPS, onError);
  const sender = new Sender(kit, database, onError);
  const relay = new Relay(kit, database, sender, onError);
  const writer = new Writer(database, sender);
  const bulk = new BulkWriter(database, writer);
  const reader = new CatalogReader(
    kit,
    new DatabaseShare(bulk),
    relay,
    onError,
    checkSettings(options.catalog),
  );
  try {
    await database.ready().catch(throwUnlessOutage);
  } catch (error) {
    await database.close();
    throw error;
  }
  await relay.start();
  const priceDrops = workPriceDrops(kit);

  let closing: Promise<void> | undefined;
  return {
    catalog: new Catalog(reader, writer),
    orders: new Orders(database, writer),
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
      closing ??= Promise.all([relay.close(), priceDrops.close(), sender.settled()]).then(() =>
        database.close(),
      );
      return closing;
    },
  };
}
