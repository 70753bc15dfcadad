import type { IncomingMessage, ServerResponse } from "node:http";
import express, { type ErrorRequestHandler, type Express } from "express";
import type { Logger } from "pino";
import { notFound } from "../src/express/problems.js";
import type { Toolkit } from "../src/index.js";
import type { Shop } from "../src/shop/index.js";
import { warnOfUnknownOptions } from "../src/support/checks.js";
import { CorralError } from "../src/support/errors.js";
import { PERMISSIONS, routeGroups } from "./groups.js";
import { AccessRules } from "./http/access.js";
import { CommonHeaders, type HeaderOptions } from "./http/common-headers.js";
import { createGuard, type GuardOptions } from "./http/guard.js";
import { type Authenticate, Identity } from "./http/identity.js";
import { ConfiguredKeys } from "./http/keys/configured.js";
import { StoredKeys } from "./http/keys/stored.js";
import { LongCalls } from "./http/long-calls.js";
import { Metrics } from "./http/metrics.js";
import { Pipeline } from "./http/pipeline.js";
import { Proxies } from "./http/request.js";
import { RequestLog } from "./http/request-log.js";
import type { Route } from "./http/route.js";
import { Router } from "./http/router.js";
import { type CookieOptions, SessionCookies } from "./http/session-cookies.js";
import { assets } from "./pages.js";

/** What `createApp` takes. */
export interface AppOptions extends CookieOptions, HeaderOptions {
  /** From `createToolkit`. */
  kit: Toolkit;
  /** From `createShop` in `redis-corral/shop`. Without it there are no product or order routes. */
  shop?: Shop;
  /** Each is `key`, which may do everything, or `key:scope+scope`. */
  apiKeys: string | readonly string[];
  /**
   * Lets the users of your own login reach their orders and notifications, without Corral's cookie.
   * It is asked on each request that has no API key. Give null for nobody.
   */
  authenticate?: Authenticate;
  /** False makes reads of the catalog need a signed-in user, or a key with `products:read`. Default true. */
  catalogPublic?: boolean;
  /** For each signed-in user, else for each address. API keys are exempt. */
  rateLimit?: GuardOptions;
  /** Express's `trust proxy`. By default it is off, or that of the app which mounts this one. */
  trustProxy?: boolean | number | string;
  /** How many queues get a `queue` label of their own in `/metrics`. Default 100. */
  metricsMaxQueues?: number;
  /** A pino logger. Without one, nothing is logged. */
  logger?: Logger;
  /** Abort it some seconds before `signal`: `/readyz` turns 503 for the load balancer, and all else goes on. */
  drainSignal?: AbortSignal;
  /** Abort it to begin stopping: `/readyz` turns 503, and streams and long polls end. */
  signal?: AbortSignal;
}

const OPTION_NAMES = Object.keys({
  kit: true,
  shop: true,
  apiKeys: true,
  sessionSecret: true,
  cookie: true,
  sessionFields: true,
  authenticate: true,
  catalogPublic: true,
  rateLimit: true,
  trustProxy: true,
  corsOrigins: true,
  hsts: true,
  metricsMaxQueues: true,
  logger: true,
  drainSignal: true,
  signal: true,
} satisfies Record<keyof AppOptions, true>);

/** The whole REST service, as an app that can listen, be driven by supertest, or be mounted in another. */
export function createApp(options: AppOptions): Express {
  checkOptions(options);
  const app = express();
  app.enable("strict routing").enable("case sensitive routing").disable("x-powered-by");
  if (options.trustProxy !== undefined) trustProxy(app, options.trustProxy);
  // Read at each request, since a mounted app inherits the setting.
  const proxies = new Proxies((address, hop) => app.get("trust proxy fn")(address, hop));
  const headers = new CommonHeaders(options);
  const pipeline = createPipeline(options, proxies, headers);
  // A schedule that was set over HTTP has no worker in Node to fire it after a restart.
  options.kit.queues.keepSchedules();
  options.kit.leaderboards.keepPeriodEnds();

  let isMounted = false;
  app.on("mount", () => {
    isMounted = true;
    headers.leaveHstsToHost();
  });
  // `authenticate` is promised Express's own request.
  if (!options.authenticate) goFirst(app, pipeline);
  app.use((req, res, next) => pipeline.handle(req, res) || next());
  app.get("/docs/", (_req, res) => res.redirect(308, "../docs"));
  app.use("/assets", assets());
  app.use((req, res, next) =>
    isMounted ? next() : pipeline.refuse(req, res, notFound("such route. See /docs")),
  );
  app.use(((error, req, res, _next) => pipeline.refuse(req, res, error)) satisfies ErrorRequestHandler);
  return app;
}

/**
 * Express gives each request and reply a new prototype, which more than doubles the cost of Node's own work
 * on them. So where a server calls this app itself, with no `next`, the pipeline takes its routes before that.
 */
function goFirst(app: Express, pipeline: Pipeline): void {
  const entry = app as unknown as { handle(req: IncomingMessage, res: ServerResponse, next?: unknown): void };
  const { handle } = entry;
  entry.handle = (req, res, next) => {
    if (next || !pipeline.handle(req, res)) handle.call(app, req, res, next);
  };
}

function createPipeline(options: AppOptions, proxies: Proxies, headers: CommonHeaders): Pipeline {
  const { kit, shop, logger, signal: stopping = new AbortController().signal, drainSignal } = options;
  const cookies = new SessionCookies(kit, proxies, options);
  const isLeaving = () => stopping.aborted || drainSignal?.aborted === true;
  return new Pipeline({
    router: new Router(routesFor(options)),
    headers,
    identity: new Identity(
      new ConfiguredKeys(options.apiKeys, PERMISSIONS),
      new StoredKeys(kit.apiKeys),
      cookies,
      options.authenticate,
    ),
    guard: createGuard(kit, proxies, options.rateLimit),
    access: new AccessRules(options.corsOrigins ?? [], proxies),
    longCalls: new LongCalls(stopping),
    services: {
      kit,
      shop: shop as Shop,
      cookies,
      metrics: new Metrics(kit, { shop, maxQueues: options.metricsMaxQueues }),
      isLeaving,
      knownPermissions: PERMISSIONS,
    },
    log: new RequestLog(logger),
  });
}

function routesFor({ shop, catalogPublic = true }: AppOptions): Route[] {
  const routes = routeGroups.filter((group) => shop || !group.needsShop).flatMap((group) => group.routes);
  if (catalogPublic) return routes;
  return routes.map((route) =>
    route.access === "public" && !route.unversioned ? { ...route, access: "keyOrUser" } : route,
  );
}

function checkOptions(options: AppOptions): void {
  const { kit, apiKeys, authenticate, catalogPublic } = options;
  const wrong = (message: string) => new CorralError("INVALID_SETTING", message);
  if (!kit || !apiKeys) throw wrong("createApp needs kit, apiKeys and sessionSecret.");
  if (authenticate !== undefined && typeof authenticate !== "function")
    throw wrong("authenticate must be a function of the request.");
  // The text "false", straight from the environment, would leave the catalog open.
  if (catalogPublic !== undefined && typeof catalogPublic !== "boolean")
    throw wrong("catalogPublic must be true or false.");
  warnOfUnknownOptions("createApp", options, OPTION_NAMES);
  warnOfUnknownOptions("createApp's rateLimit", options.rateLimit, ["limit", "windowMs"]);
}

function trustProxy(app: Express, trust: boolean | number | string): void {
  try {
    app.set("trust proxy", trust);
  } catch {
    throw new CorralError(
      "INVALID_SETTING",
      "TRUST_PROXY (trustProxy) must be true, false, a number of hops, or a list of addresses and subnets.",
    );
  }
}
