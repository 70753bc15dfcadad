/** An app on the middleware, in what is both JavaScript and strict TypeScript. */
export const EXPRESS_APP = `
  import express from "express";
  import session from "express-session";
  import { createToolkit } from "redis-corral";
  import { cacheResponse, concurrencyLimit, createApp, rateLimit, SessionStore } from "redis-corral/express";

  const kit = createToolkit({ redis: process.env.REDIS_URL ?? "", prefix: process.env.KEY_PREFIX, timeoutMs: 10_000 });
  const limiter = kit.limiter("api", { limits: [{ limit: 5, windowMs: 60_000 }] });
  const secret = "a-secret-that-is-long-enough-for-cookies";
  const store = new SessionStore({ kit });
  const app = express();
  app.use(session({ store, secret, resave: false, saveUninitialized: true }));
  app.use("/cached", concurrencyLimit(kit, { name: "pages", limit: 2 }), cacheResponse(kit.cache, { ttlMs: 1_000 }));
  app.get("/", rateLimit(limiter, { key: (req) => req.ip }), (req, res) => void res.json(req.sessionID.length));
`;
