import express, { type ErrorRequestHandler, type Express } from "express";
import type { Logger } from "pino";
import { notFound } from "../src/express/problems.js";
import type { Toolkit } from "../src/index.js";
import type { Shop } from "../src/shop/index.js";
import { CorralError } from "../src/support/errors.js";
import { routeGroups } from "./groups.js";
import { ApiKeys } from "./http/api-keys.js";
import { Callers } from "./http/callers.js";
import { allowOrigins, commonHeaders } from "./http/common-headers.js";
import { createGuard, type GuardOptions } from "./http/guard.js";
import { Metrics } from "./http/metrics.js";
import { Pipeline } from "./http/pipeline.js";
import { areaOf, fullPath, type Route, takesKey } from "./http/route.js";
import { type CookieOptions, SessionCookies } from "./http/session-cookies.js";
import { assets } from "./pages.js";

export interface AppOptions extends CookieOptions {
  kit: Toolkit;
  /** From `createShop` in `redis-corral/shop`. Without it there are no product or order routes. */
  shop?: Shop;
  /** Each is `key`, which may do everything, or `key:scope+scope`. */
  apiKeys: string | readonly string[];
  /** For each signed-in user, else for each address. API keys are exempt. */
  rateLimit?: GuardOptions;
  /** Express's `trust proxy`. By default it is off, or that of the app which mounts this one. */
  trustProxy?: boolean | number | string;
  /** Origins whose pages may call the API with the session cookie. */
  corsOrigins?: readonly string[];
  /** A pino logger. Without one, nothing is logged. */
  logger?: Logger;
  /** Abort it to begin stopping: `/readyz` turns 503, and streams and long polls end. */
  signal?: AbortSignal;
}

const SCOPES = new Set(
  routeGroups.flatMap(({ routes }) =>
    routes.filter(takesKey).flatMap((route) => [`${areaOf(route)}:read`, `${areaOf(route)}:write`]),
  ),
);

/** The whole REST service, as an app that can listen, be driven by supertest, or be mounted in another. */
export function createApp(options: AppOptions): Express {
  const { kit, shop, apiKeys, corsOrigins = [], logger, signal = new AbortController().signal } = options;
  if (!kit || !apiKeys)
    throw new CorralError("INVALID_SETTING", "createApp needs kit, apiKeys and sessionSecret.");
  const cookies = new SessionCookies(kit, options);
  const crossOrigin = allowOrigins(corsOrigins);
  const pipeline = new Pipeline({
    services: { kit, shop: shop as Shop, cookies, metrics: new Metrics(kit, shop), stopping: signal },
    callers: new Callers(new ApiKeys(apiKeys, SCOPES), cookies, corsOrigins),
    guard: createGuard(kit, options.rateLimit),
    setCommonHeaders: commonHeaders(crossOrigin),
    logger,
  });
  // A schedule that was set over HTTP has no worker in Node to fire it after a restart.
  kit.queues.keepSchedules();

  const app = express();
  // Clients turn …/entries/%2E%2E into the board's path with a slash, which must not delete the board.
  app.enable("strict routing").enable("case sensitive routing").disable("x-powered-by");
  if (options.trustProxy !== undefined) trustProxy(app, options.trustProxy);

  const routes = routeGroups.filter((group) => shop || !group.needsShop).flatMap((group) => group.routes);
  for (const route of routes) app[route.method](expressPath(route), pipeline.handlerFor(route));
  for (const path of new Set(routes.map(expressPath))) {
    const allowed = routes
      .filter((route) => expressPath(route) === path)
      .map(({ method }) => method.toUpperCase());
    if (crossOrigin) app.options(path, crossOrigin);
    app.all(path, (req, res) => {
      res.setHeader("Allow", allowed.join(", "));
      pipeline.refuse(
        req,
        res,
        new CorralError("METHOD_NOT_ALLOWED", `this path takes ${allowed.join(", ")}.`),
      );
    });
  }

  app.get("/docs/", (_req, res) => res.redirect(308, "../docs"));
  app.use("/assets", assets);

  let isMounted = false;
  app.on("mount", () => {
    isMounted = true;
  });
  app.use((req, res, next) =>
    isMounted ? next() : pipeline.refuse(req, res, notFound("such route. See /docs")),
  );
  app.use(((error, req, res, _next) => pipeline.refuse(req, res, error)) satisfies ErrorRequestHandler);
  return app;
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

function expressPath(route: Route): string {
  return fullPath(route).replace(/\{(\w+)\}/g, ":$1");
}
