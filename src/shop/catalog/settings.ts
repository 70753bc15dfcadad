import { checkInteger, DAY_MS, MINUTE_MS, SECOND_MS, warnOfUnknownOptions } from "../../support/checks.js";

/** How long pages stay cached. */
export interface CatalogSettings {
  /** Default 60,000. */
  ttlMs?: number;
  /** Up to this much is added to each page's life, so that pages do not expire together. Default 10,000. */
  jitterMs?: number;
  /** A read this close to the end reloads the page in the background. 0 turns it off. Default 5,000. */
  refreshAheadMs?: number;
  /** While Postgres fails, an entry that no write has touched is served this long past its end. Default 5 × `ttlMs`. */
  staleIfErrorMs?: number;
  /**
   * How much a process may keep in the cache of searches, as much again of later and larger pages, and
   * again of baskets. What does not fit is served without being stored. Default 4 MB.
   */
  budgetBytes?: number;
}

const SETTINGS = ["ttlMs", "jitterMs", "refreshAheadMs", "staleIfErrorMs", "budgetBytes"];

export function checkSettings(settings: CatalogSettings = {}): Required<CatalogSettings> {
  warnOfUnknownOptions("createShop's catalog", settings, SETTINGS);
  const {
    ttlMs = MINUTE_MS,
    jitterMs = 10 * SECOND_MS,
    refreshAheadMs = 5 * SECOND_MS,
    staleIfErrorMs = 5 * ttlMs,
    budgetBytes = 4 * 2 ** 20,
  } = settings;
  return {
    ttlMs: checkInteger("catalog.ttlMs", ttlMs, 1, DAY_MS),
    jitterMs: checkInteger("catalog.jitterMs", jitterMs, 0, DAY_MS),
    refreshAheadMs: checkInteger("catalog.refreshAheadMs", refreshAheadMs, 0, DAY_MS),
    staleIfErrorMs: checkInteger("catalog.staleIfErrorMs", staleIfErrorMs, 0, 5 * DAY_MS),
    budgetBytes: checkInteger("catalog.budgetBytes", budgetBytes, 0, Number.MAX_SAFE_INTEGER),
  };
}
