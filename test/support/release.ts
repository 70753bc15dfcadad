import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { RELEASE_FOLDER } from "../../scripts/release.js";
import { newPrefix, stores } from "./stores.js";

/** For `test.skipIf(!hasRelease)`. A checkout without git history cannot build the release. */
export const hasRelease = existsSync(join(RELEASE_FOLDER, "dist/cli/main.js"));

/** The path of a file of the built release, such as `dist/cli/main.js`. */
export const releaseFile = (path: string) => join(RELEASE_FOLDER, path);

/** What the release exports from an entry point: `.`, `./express` or `./shop`. */
export function loadRelease(entry = ".") {
  const { exports } = JSON.parse(readFileSync(releaseFile("package.json"), "utf8"));
  return createRequire(import.meta.url)(releaseFile(exports[entry].default));
}

/** `openKit` for the release. Give it and `openKit` one `prefix` to run both on the same data. */
export function openReleasedKit(options: Record<string, unknown> = {}) {
  const shared = { redis: stores.redis, cacheRedis: stores.cacheRedis, timeoutMs: 10_000 };
  const kit = loadRelease().createToolkit({
    ...(options.redis ? {} : shared),
    prefix: newPrefix(),
    ...options,
  });
  onTestFinished(() => kit.close());
  return kit;
}

/** The release's shop, on a toolkit from `openReleasedKit` and a `database` URL. */
export async function openReleasedShop(
  options: { kit: unknown; database: string } & Record<string, unknown>,
) {
  const shop = await loadRelease("./shop").createShop({ databaseTimeoutMs: 20_000, ...options });
  onTestFinished(() => shop.close());
  return shop;
}
