import { z } from "zod";
import { MAX_TAGS } from "../../src/cache/options.js";
import { found } from "../../src/express/problems.js";
import { HOUR_MS, MINUTE_MS, YEAR_MS } from "../../src/support/checks.js";
import { Reply, type Route, route } from "../http/route.js";
import { AnyJson, Name } from "../http/schemas.js";

const EntryPath = z.strictObject({ key: Name });
const LeaseId = z.string().min(1).max(256).meta({ description: "The `lease` that acquire gave" });
const lease = "Zk3v0Qm8yTn1XbLw";
const value = { sku: "FL-001", price: "30.99" };

const Acquisition = z
  .strictObject({
    tags: z
      .array(Name)
      .max(MAX_TAGS)
      .optional()
      .meta({ description: "Deleting any of these tags invalidates the entry, and revokes its lease" }),
    leaseMs: z
      .int()
      .min(1)
      .max(HOUR_MS)
      .optional()
      .meta({ description: "How long you have to load the value, 10,000 by default" }),
    waitMs: z
      .int()
      .min(0)
      .max(MINUTE_MS)
      .optional()
      .meta({ description: "How long to wait for another client's load, 10,000 by default" }),
  })
  .meta({ id: "CacheAcquisition", example: { tags: ["category:flour"], leaseMs: 10_000, waitMs: 10_000 } });

const Fill = z
  .strictObject({
    lease: LeaseId,
    value: AnyJson.nonoptional(),
    ttlMs: z.int().min(1).max(YEAR_MS).meta({ description: "How long the value stays fresh" }),
    jitterMs: z
      .int()
      .min(0)
      .max(YEAR_MS)
      .optional()
      .meta({ description: "Up to this much is added to `ttlMs` at random" }),
  })
  .meta({ id: "CacheFill", example: { lease, value, ttlMs: 60_000, jitterMs: 10_000 } });

const Value = z.object({ value: AnyJson }).meta({ id: "CacheValue", example: { value } });
const Lease = z.strictObject({ lease: LeaseId }).meta({ id: "CacheLease", example: { lease } });

const Stats = z
  .object({
    hits: z.int().meta({ description: "Reads served without waiting for a load" }),
    misses: z.int().meta({ description: "All other reads" }),
    loads: z.int().meta({ description: "Runs of a loader, and leases granted" }),
    coalesced: z.int().meta({ description: "Misses that were served by another read's load" }),
    refreshes: z.int().meta({ description: "Loads started in the background, ahead of expiry" }),
  })
  .meta({ id: "CacheStats", example: { hits: 9_500, misses: 500, loads: 3, coalesced: 499, refreshes: 2 } });

export const cacheRoutes: Route[] = [
  route({
    id: "acquireCacheEntry",
    method: "post",
    path: "/cache/entries/{key}/acquire",
    summary: "Get a value, or the lease to load it",
    description:
      "200 gives the value, at once or after another client's load. 201 gives the lease: read your " +
      "source now, then PUT the value, or release the lease if that fails. 503 after `waitMs`.",
    params: EntryPath,
    body: Acquisition,
    replies: { 200: Value, 201: Lease },
    errors: ["WAIT_TIMEOUT", "BUSY"],
    handle: async ({ kit, params, body, untilGone }) => {
      const answer = await kit.cache.remote.acquire(params.key, { ...body, signal: untilGone() });
      return "lease" in answer ? new Reply(201, answer) : answer;
    },
  }),
  route({
    id: "putCacheEntry",
    method: "put",
    path: "/cache/entries/{key}",
    summary: "Store the value that was loaded under a lease",
    description: "409 if the lease ran out or an invalidation revoked it: the value may be out of date.",
    params: EntryPath,
    body: Fill,
    replies: { 204: null },
    errors: ["LEASE_LOST"],
    handle: ({ kit, params, body: { value, ...options } }) =>
      kit.cache.remote.put(params.key, value, options),
  }),
  route({
    id: "releaseCacheEntry",
    method: "post",
    path: "/cache/entries/{key}/release",
    summary: "Give up a lease, so that another client can load",
    params: EntryPath,
    body: Lease,
    replies: { 204: null },
    handle: ({ kit, params, body }) => kit.cache.remote.release(params.key, body.lease),
  }),
  route({
    id: "getCacheEntry",
    method: "get",
    path: "/cache/entries/{key}",
    summary: "Get a value, without waiting or taking the lease",
    params: EntryPath,
    replies: { 200: Value },
    errors: ["NOT_FOUND"],
    handle: async ({ kit, params }) => found(await kit.cache.remote.get(params.key), "such cache entry"),
  }),
  route({
    id: "deleteCacheEntry",
    method: "delete",
    path: "/cache/entries/{key}",
    summary: "Invalidate an entry, and revoke its lease",
    params: EntryPath,
    replies: { 204: null },
    handle: ({ kit, params }) => kit.cache.remote.invalidate(params.key),
  }),
  route({
    id: "deleteCacheTag",
    method: "delete",
    path: "/cache/tags/{tag}",
    summary: "Invalidate every entry that was acquired with a tag",
    params: z.strictObject({ tag: Name }),
    replies: { 204: null },
    handle: ({ kit, params }) => kit.cache.remote.invalidateTag(params.tag),
  }),
  route({
    id: "getCacheStats",
    method: "get",
    path: "/cache/stats",
    summary: "This instance's counters, the catalog's reads included",
    replies: { 200: Stats },
    handle: async ({ kit }) => {
      const { hits, misses, loads, coalesced, refreshes } = kit.cache.stats();
      return { hits, misses, loads, coalesced, refreshes };
    },
  }),
];
