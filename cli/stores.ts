import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createToolkit, type Role, type Toolkit } from "../src/index.js";
import { createShop, type Shop } from "../src/shop/index.js";
import type { ErrorListener } from "../src/support/errors.js";
import type { CleanUp } from "./clean-up.js";
import { DataFolder, type Holder } from "./embedded/data-folder.js";
import { EmbeddedDatabase } from "./embedded/pglite.js";
import { embeddedRedisUrl, startEmbeddedRedis } from "./embedded/redis.js";
import { loadSampleCatalog } from "./embedded/sample-catalog.js";
import { badSetting, type Settings } from "./settings.js";

/** Opens each store that the settings name, and an embedded one for each that they do not. */
export class Stores {
  private claim: Promise<{ folder: DataFolder; holder: Holder | undefined }> | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly cleanUp: CleanUp,
    private readonly onError: ErrorListener,
  ) {}

  get areAllExternal(): boolean {
    return this.settings.redisUrl !== undefined && this.settings.databaseUrl !== undefined;
  }

  /** Takes the data folder if it is free. `holder` is the other process that has it, if one does. */
  claimFolder(): Promise<{ folder: DataFolder; holder: Holder | undefined }> {
    this.claim ??= (async () => {
      const folder = new DataFolder(this.settings.dataDir, this.cleanUp);
      return { folder, holder: await folder.lock() };
    })();
    return this.claim;
  }

  async ownFolder(): Promise<DataFolder> {
    const { folder, holder } = await this.claimFolder();
    if (!holder) return folder;
    throw badSetting(
      "DATA_DIR",
      `${this.settings.dataDir} is in use by another Corral process${holder.pid ? ` (pid ${holder.pid})` : ""}. ` +
        "Stop that one, or give this one a folder of its own.",
    );
  }

  /** Where another process holds the data folder, this joins its embedded Redis servers. */
  async openKit(): Promise<Toolkit> {
    const { redisUrl, cacheRedisUrl, prefix, redisTimeoutMs: timeoutMs } = this.settings;
    const redis = redisUrl ?? (await this.embeddedRedis("state"));
    const cacheRedis = cacheRedisUrl ?? (await this.embeddedRedis("cache"));
    const kit = createToolkit({ redis, cacheRedis, prefix, timeoutMs, onError: this.onError });
    this.cleanUp.add(() => kit.close());
    return kit;
  }

  async openShop(): Promise<{ kit: Toolkit; shop: Shop }> {
    const { databaseUrl, databaseTimeoutMs, catalog, orders } = this.settings;
    // The database opens first: it takes seconds, and the toolkit's connections should not wait on it.
    const embedded = databaseUrl === undefined ? await this.embeddedDatabase() : undefined;
    const kit = await this.openKit();
    const database = embedded?.database ?? (databaseUrl as string);
    const shop = await createShop({
      kit,
      database,
      databaseTimeoutMs,
      catalog,
      orders,
      onError: this.onError,
    });
    this.cleanUp.add(() => shop.close());
    if (embedded && existsSync(embedded.sampleMarker)) {
      await loadSampleCatalog(shop);
      rmSync(embedded.sampleMarker);
    }
    return { kit, shop };
  }

  private async embeddedRedis(role: Role): Promise<string> {
    const { folder, holder } = await this.claimFolder();
    if (!holder) this.cleanUp.add(await startEmbeddedRedis(folder, role, this.onError));
    return embeddedRedisUrl(folder, role);
  }

  private async embeddedDatabase(): Promise<{ database: EmbeddedDatabase; sampleMarker: string }> {
    const parent = (await this.ownFolder()).privateFolder("postgres");
    // The marker outlives a crash halfway through the sample, and a catalog emptied later stays empty.
    const sampleMarker = join(parent, "sample-pending");
    if (!existsSync(join(parent, "data"))) writeFileSync(sampleMarker, "");
    const database = await EmbeddedDatabase.open(join(parent, "data"));
    this.cleanUp.add(() => database.close());
    return { database, sampleMarker };
  }
}
