import { once } from "node:events";
import express from "express";
import session from "express-session";
import { Cluster, Redis } from "ioredis";
import request from "supertest";
import { expect, onTestFinished, vi } from "vitest";
import { SessionStore } from "../../routes/index.js";
import { parseRedisUrl } from "../../src/redis/address.js";
import * as app from "../support/app.js";
import { gate } from "../support/gate.js";
import * as shared from "../support/stores.js";
import { keysMatching, newPrefix, stores } from "../support/stores.js";

export const MINUTE = 60_000;
export const DAY = 86_400_000;

/** The prefix that each toolkit and store of this file was given. */
const prefixes = new WeakMap();

/** The start of a toolkit's or a store's keys, as docs/sessions.md gives it. */
export const rootOf = (owner) => `${prefixes.get(owner).replace(/:$/, "")}:v1:session:`;
export const keyOf = (owner, id) => `${rootOf(owner)}{${id}}`;
const serverOf = (owner) => (owner.connections ?? shared.openKit().connections).state;
export const command = (owner, ...words) => serverOf(owner).command(...words);
export const keysOf = (owner) => keysMatching(serverOf(owner), `${rootOf(owner)}*`);
export const msLeft = (owner, id) => command(owner, "PTTL", keyOf(owner, id));
export const cookieFor = (ms) => ({ originalMaxAge: ms, expires: new Date(Date.now() + ms).toISOString() });

export const near = (ms) => expect.toSatisfy((actual) => actual <= ms && actual > ms - 30_000);

export function openKit({ prefix = newPrefix(), ...options } = {}) {
  const kit = shared.openKit({ prefix, ...options });
  prefixes.set(kit, prefix);
  return kit;
}

export function openKits(count, options = {}) {
  const prefix = newPrefix();
  return Array.from({ length: count }, () => openKit({ prefix, ...options }));
}

export const startApp = (options = {}) => app.startApp({ ...options, kit: options.kit ?? openKit() });

/** An app's own ioredis client, on ioredis's defaults. */
export function openClient() {
  const address = parseRedisUrl(stores.redis);
  const client = "nodes" in address ? new Cluster(address.nodes) : new Redis(address);
  onTestFinished(() => client.disconnect());
  return client;
}

export function openStore({ prefix = `${newPrefix()}:`, ...options } = {}) {
  const store = new SessionStore({
    client: options.client ?? openClient(),
    prefix,
    timeoutMs: 10_000,
    ...options,
  });
  prefixes.set(store, prefix);
  onTestFinished(() => store.close());
  return store;
}

/** One instance of an ordinary express-session app. A request with `?slow` waits at `slow` once loaded. */
export async function startSite(store) {
  const slow = gate();
  const site = express()
    .use(express.json())
    .use(session({ store, secret: "s", resave: false, saveUninitialized: false, cookie: { maxAge: MINUTE } }))
    .get("/", (req, res) => res.json({ ...req.session, cookie: undefined }))
    .post("/logout", (req, res) => req.session.destroy(() => res.end()))
    .post("/login", (req, res) =>
      req.session.regenerate(() => res.json(Object.assign(req.session, req.body))),
    )
    .get("/max-age", (req, res) => res.json(req.session.cookie.originalMaxAge))
    .post("/", async (req, res) => {
      if ("slow" in req.query) await slow.wait();
      if (req.query.maxAge) req.session.cookie.maxAge = Number(req.query.maxAge);
      for (const [name, value] of Object.entries(req.body)) {
        if (value === null) delete req.session[name];
        else req.session[name] = value;
      }
      res.json({});
    });
  const server = site.listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const post = (path, cookie, body?) =>
    request(server).post(path).set("Cookie", cookie).send(body).expect(200);
  return {
    slow,
    post,
    login: async (body, cookie = "") =>
      (await post("/login", cookie, body)).headers["set-cookie"][0].split(";")[0],
    maxAge: async (cookie) => (await request(server).get("/max-age").set("Cookie", cookie)).body,
    read: async (cookie) => (await request(server).get("/").set("Cookie", cookie).expect(200)).body,
  };
}

/** Holds the next call of one script, just before it is sent. */
export function holdBefore(kit, script) {
  const redis = kit.connections.state;
  const held = gate();
  const run = redis.runBatched.bind(redis);
  const spy = vi.spyOn(redis, "runBatched").mockImplementation(async (each, ...rest) => {
    if (each === script) {
      spy.mockRestore();
      await held.wait();
    }
    return run(each, ...rest);
  });
  return held;
}
