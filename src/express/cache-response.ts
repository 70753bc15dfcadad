import type { NextFunction, Request, Response } from "express";
import type { Cache, CacheOptions, CacheReadOptions, CacheResult } from "../cache/index.js";
import { checkTags, checkTiming } from "../cache/options.js";
import { checkInteger, checkList, checkName, checkOptionNames, YEAR_MS } from "../support/checks.js";
import { CorralError, hasCode, invalidInput } from "../support/errors.js";
import type { FromRequest, Middleware } from "./middleware.js";
import { sendProblem } from "./problems.js";
import { keyAsText } from "./request-key.js";
import { ResponseRecorder } from "./response-recorder.js";
import { digest, isKnown, pack, type StoredResponse, unpack, variantOf } from "./stored-response.js";

/** What `cacheResponse` takes. */
export interface CacheResponseOptions
  extends Pick<CacheOptions, "ttlMs" | "jitterMs" | "maxStaleMs" | "loadTimeoutMs"> {
  /** `invalidateTag` with any of these invalidates the reply. A function can take them from the request. */
  tags?: readonly string[] | FromRequest<readonly string[]>;
  /**
   * Who may share a reply, such as a user's or a tenant's id. It counts beside the host and the URL. Unless it
   * gives something, a request with a cookie or `Authorization` passes the cache by.
   */
  key?: FromRequest<string | number | null | undefined>;
  /** The query parameters that the reply depends on. By default the whole query string counts. */
  query?: readonly string[];
  /** A larger body is sent and not stored. Default 4 MB; 15 MB at most. */
  maxBytes?: number;
}

const OPTION_NAMES = [
  "ttlMs",
  "jitterMs",
  "maxStaleMs",
  "loadTimeoutMs",
  "tags",
  "key",
  "query",
  "maxBytes",
] satisfies (keyof CacheResponseOptions)[];

const MB = 1024 * 1024;
/** A request looks again when it finds another variant, or when an invalidation met the load that it waited for. */
const MAX_LOOKS = 4;
const MAX_PATH_IN_KEY = 200;

/** Requests whose handler is running for the cache. A second `cacheResponse` would wait for the first for ever. */
const recording = new WeakSet<Request>();

/** The load of a request that other middleware answered while it waited, as a timeout does. The next one loads. */
const ALREADY_ANSWERED = new Error("the request was answered before its handler could run");

/** Express middleware that caches a GET route's replies, so that a miss runs its handler once across all instances. */
export function cacheResponse(cache: Cache, options: CacheResponseOptions): Middleware<void> {
  checkSettings(cache, options);
  const { key, tags, query, maxBytes = 4 * MB, ...timing } = options;

  async function serve(req: Request, res: Response, next: NextFunction): Promise<void> {
    const audience = keyAsText("cacheResponse", key && (await key(req, res)));
    const { cookie, authorization, range } = req.headers;
    const isPersonal = audience === "" && (cookie !== undefined || authorization !== undefined);
    if (isPersonal || range !== undefined) return passBy(res, next);

    const readOptions: CacheReadOptions<Buffer | undefined> = {
      ...timing,
      tags: typeof tags === "function" ? await tags(req, res) : tags,
      notFoundTtlMs: 0,
      loadsOnlyToStore: true,
    };
    let recorder: ResponseRecorder | undefined;
    const runHandler = async () => {
      if (res.headersSent) throw ALREADY_ANSWERED;
      recording.add(req);
      recorder = new ResponseRecorder(req, res, maxBytes);
      next();
      const response = await recorder.recorded;
      return response && pack(response);
    };

    const firstKey = entryKeyOf(req, audience, query);
    let entryKey = firstKey;
    for (let looks = 0; looks < MAX_LOOKS && !res.headersSent; looks++) {
      const read =
        req.method === "HEAD"
          ? peekAsRead(cache, entryKey, readOptions)
          : cache.read(entryKey, runHandler, readOptions);
      const result = await read.catch((error) => {
        if (error === ALREADY_ANSWERED) return "look again";
        // A slow handler is not cut off. Its reply goes unstored, and those who waited run their own.
        if (!recorder && !hasCode(error, "LOAD_TIMEOUT", "CLOSED", "TOO_LARGE")) throw error;
      });
      if (recorder) return recorder.giveUp();
      if (result === "look again") continue;
      if (!result?.value) break;
      if (result.outcome === "bypass") continue;
      const response = unpack(result.value);
      const variant = variantOf(req.headers, response.vary);
      if (variant === response.variant) return replay(req, res, response, statusOf(result));
      // The first variant to be stored has the URL's own key, and tells where the others are.
      entryKey = `${firstKey}:${variant}`;
    }
    passBy(res, next);
  }

  return ((req: Request, res: Response, next: NextFunction) => {
    if ((req.method !== "GET" && req.method !== "HEAD") || recording.has(req)) return next();
    serve(req, res, next).catch((error) => {
      if (!hasCode(error, "BUSY")) next(error);
      else if (!res.headersSent) sendProblem(res, error);
    });
  }) as Middleware<void>;
}

/** Without the port, in which instances differ. The path is there for whoever reads keys or spans. */
function entryKeyOf(req: Request, audience: string, query: readonly string[] | undefined): string {
  const [path = ""] = req.originalUrl.split("?", 1);
  const target = query ? [path, query.map((name) => req.query[name])] : req.originalUrl;
  const hash = digest(JSON.stringify([req.hostname, target, audience]));
  return `response:${path.slice(0, MAX_PATH_IN_KEY)}:${hash}`;
}

/** A handler gives no body for HEAD, so it has nothing to store. */
async function peekAsRead(cache: Cache, key: string, { tags }: Pick<CacheOptions, "tags">): Promise<Found> {
  return { value: await cache.peek<Buffer>(key, { tags }), outcome: "hit" };
}

type Found = Omit<CacheResult<Buffer | undefined>, "ttlMs"> & { ttlMs?: number };

function statusOf({ outcome, ttlMs }: Found): string {
  if (outcome !== "hit") return "corral; fwd=miss; collapsed";
  return ttlMs === undefined ? "corral; hit" : `corral; hit; ttl=${Math.floor(ttlMs / 1000)}`;
}

function replay(req: Request, res: Response, response: StoredResponse, cacheStatus: string): void {
  const { headers, removed, vary, storedAt, body } = response;
  // Other middleware may answer first, as a timeout does.
  if (res.headersSent) return;
  for (const [name, value = ""] of Object.entries(headers))
    res.setHeader(name, Array.isArray(value) ? [...value] : value);
  for (const name of removed) res.removeHeader(name);
  for (const name of vary) res.vary(name);
  res.setHeader("Age", Math.max(Math.floor((Date.now() - storedAt) / 1000), 0));
  res.setHeader("Cache-Status", cacheStatus);
  if (isKnown(req.headers["if-none-match"], headers.etag)) return void res.status(304).end();
  res.setHeader("Content-Length", body.length);
  res.status(200).end(body);
}

function passBy(res: Response, next: NextFunction): void {
  if (res.headersSent) return;
  res.setHeader("Cache-Status", "corral; fwd=bypass");
  next();
}

function checkSettings(cache: Cache, options: CacheResponseOptions): void {
  if (typeof cache?.peek !== "function") {
    throw new CorralError("INVALID_SETTING", "cacheResponse takes a toolkit's cache first: kit.cache.");
  }
  checkOptionNames(options, OPTION_NAMES);
  const { key, tags, query = [], maxBytes = 1 } = options;
  checkInteger("ttlMs", options.ttlMs, 1, YEAR_MS);
  checkTiming(options);
  if (key !== undefined && typeof key !== "function") throw invalidInput("key", "must be a function");
  if (typeof tags !== "function") checkTags(tags);
  for (const name of checkList("query", query)) checkName("query", name);
  checkInteger("maxBytes", maxBytes, 1, 15 * MB);
}
