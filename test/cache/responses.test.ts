import { once } from "node:events";
import { OutgoingMessage, request } from "node:http";
import { PassThrough } from "node:stream";
import { gunzipSync } from "node:zlib";
import compression from "compression";
import express from "express";
import session from "express-session";
import onHeaders from "on-headers";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cacheResponse } from "../../routes/index.js";
import { gate } from "../support/gate.js";
import { openKit, openKits } from "../support/stores.js";
import { missed, options, startAlone, tagged } from "./support.js";

/** Serves `handler` behind the cache, and gives the function that asks it. */
async function serve(kit, handler, settings = {}, before = []) {
  const app = express().set("env", "test");
  const server = app
    .use(...before, cacheResponse(kit.cache, { ...tagged, ...settings }), handler)
    .listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return async (path = "/", headers = {}, more = {}) => {
    const sent = request({ host: "127.0.0.1", port: server.address().port, path, headers, ...more }).end();
    const [res] = await once(sent, "response");
    if (more.unread) return res;
    const bytes = Buffer.concat(await res.toArray());
    return {
      status: res.statusCode,
      headers: res.headers,
      bytes,
      text: `${bytes}`,
      cache: res.headers["cache-status"],
    };
  };
}

/** A handler whose every reply differs. `prepare` runs first. */
function counting(prepare = (_req, _res): unknown => undefined) {
  let runs = 0;
  return async (req, res) => {
    const run = ++runs;
    await prepare(req, res);
    res.send(`run ${run}`);
  };
}

const isHit = expect.stringMatching(/^corral; hit; ttl=\d+$/);

test("500 requests on three instances run the handler once", async () => {
  const kits = openKits(3);
  const slow = gate();
  const handler = counting(slow.wait);
  const gets = await Promise.all(kits.map((kit) => serve(kit, handler, { loadTimeoutMs: 120_000 })));
  const asked = Array.from({ length: 500 }, (_, n) => gets[n % 3]());
  await Promise.all([167, 167, 166].map((count, n) => missed(kits[n], count)));
  slow.open();
  const replies = await Promise.all(asked);
  expect(new Set(replies.map(({ text }) => text))).toEqual(new Set(["run 1"]));
  expect(new Set(replies.map(({ headers }) => headers.etag)).size).toBe(1);
  expect(replies.filter(({ cache }) => cache === "corral; fwd=miss; stored")).toHaveLength(1);
  expect(replies.filter(({ cache }) => cache === "corral; fwd=miss; collapsed")).toHaveLength(499);

  expect(await gets[1]()).toMatchObject({ text: "run 1", cache: isHit });
  await kits[0].cache.invalidateTag("flour");
  expect(await gets[1]()).toMatchObject({ text: "run 2" });
});

test("a hit has the handler's headers and bytes, and its own request's other headers", async () => {
  let id = 0;
  const requestId = (_req, res, next) => res.set("X-Request-Id", `${++id}`) && next();
  const handler = (_req, res) => {
    res.writeHead(200, { "Content-Type": "image/png", Link: ["</a>", "</b>"] });
    res.write("00ff", "hex");
    res.end(Uint8Array.of(10));
  };
  const get = await serve(openKit(), handler, {}, [requestId]);
  await get();
  expect(await get()).toMatchObject({
    cache: isHit,
    bytes: Buffer.from([0, 255, 10]),
    headers: {
      "content-type": "image/png",
      link: "</a>, </b>",
      "x-request-id": "2",
      etag: expect.any(String),
    },
  });
});

test("a known ETag gets 304, and the miss that gets one still stores the whole reply", async () => {
  const kit = openKit();
  const get = await serve(kit, (_req, res) => res.json({ price: 10 }));
  const known = { "If-None-Match": `"other", ${(await get()).headers.etag}`, "Cache-Control": "no-cache" };
  expect(await get("/", known)).toMatchObject({ status: 304, text: "", cache: isHit });
  await kit.cache.invalidateTag("flour");
  expect(await get("/", known)).toMatchObject({ status: 304, text: "" });
  expect(await get()).toMatchObject({ status: 200, text: '{"price":10}', cache: isHit });
});

test.each([
  ["a 404", (res) => res.status(404)],
  ["Set-Cookie", (res) => res.cookie("a", "b")],
  ["private", (res) => res.set("Cache-Control", "max-age=5, Private")],
  ["no-store", (res) => res.set("Cache-Control", "no-store")],
  ["Vary: *", (res) => res.vary("*")],
  ["a session's late cookie", (res) => Object.assign(res.req.session, { csrf: "secret" })],
  ["a body over maxBytes", () => undefined, { maxBytes: 4 }],
])("a reply with %s is not stored, and those who waited get their own", async (_, prepare, settings = {}) => {
  const kits = openKits(2);
  const slow = gate();
  const handler = counting((_req, res) => slow.wait().then(() => prepare(res)));
  const sessions = session({ secret: "s", resave: false, saveUninitialized: false });
  const gets = await Promise.all(kits.map((kit) => serve(kit, handler, settings, [sessions])));
  const asked = [0, 1, 0, 1].map((n) => gets[n]());
  await Promise.all(kits.map((kit) => missed(kit, 2)));
  slow.open();
  const replies = [...(await Promise.all(asked)), await gets[0]()];
  expect(replies.map(({ text }) => text).sort()).toEqual([1, 2, 3, 4, 5].map((run) => `run ${run}`));
  for (const { cache } of replies) expect(cache).toMatch(/^corral; fwd=(miss|bypass)$/);
});

test.each([
  ["in one piece", (res, text) => res.send(text)],
  ["in two", (res, text) => res.write(text, () => res.end())],
])("a reply %s is not stored when its cookie is set the way cookie-session does", async (_, send) => {
  const lateCookie = (_req, res, next) => {
    onHeaders(res, () => OutgoingMessage.prototype.setHeader.call(res, "Set-Cookie", "session=secret"));
    next();
  };
  let runs = 0;
  const get = await serve(openKit(), (_req, res) => send(res, `token ${++runs}`), {}, [lateCookie]);
  expect([(await get()).text, (await get()).text]).toEqual(["token 1", "token 2"]);
});

test("a variant is that of the request as it came, whatever the handler does to its headers", async () => {
  const get = await serve(openKit(), (req, res) => {
    const language = req.get("Accept-Language") ?? "none";
    delete req.headers["accept-language"];
    res.vary("Accept-Language").send(language);
  });
  await get("/", { "Accept-Language": "de" });
  expect(await get()).toMatchObject({ text: "none" });
  expect(await get("/", { "Accept-Language": "de" })).toMatchObject({ text: "de", cache: isHit });
});

test("a header that the handler removes is missing from a hit too", async () => {
  const noFrames = (_req, res, next) => res.set("X-Frame-Options", "DENY") && next();
  const handler = counting((_req, res) => res.removeHeader("X-Frame-Options"));
  const get = await serve(openKit(), handler, {}, [noFrames]);
  await get();
  const hit = await get();
  expect([hit.cache, hit.headers["x-frame-options"]]).toEqual([isHit, undefined]);
});

test("a request that a timeout answered while it waited does not fail those behind it", async () => {
  const kit = openKit();
  const slow = gate();
  const replies = [];
  const collect = (_req, res, next) => replies.push(res) && next();
  const get = await serve(kit, counting(slow.wait), {}, [collect]);
  const asked = [];
  for (let count = 1; count <= 4; count++) {
    asked.push(get());
    await missed(kit, count);
  }
  await slow.entered;
  replies[1].status(503).send("too slow");
  await kit.cache.invalidateTag("flour");
  asked.push(get());
  await missed(kit, 5);
  slow.open();
  const texts = (await Promise.all(asked)).map(({ text }) => text);
  expect(texts).toEqual(["run 1", "too slow", "run 2", "run 2", "run 2"]);
});

test("a handler's error is its own request's alone", async () => {
  const kit = openKit();
  const slow = gate();
  const get = await serve(kit, counting(vi.fn().mockImplementationOnce(slow.wait)));
  const first = get();
  await slow.entered;
  const second = get();
  await missed(kit, 2);
  slow.fail(new Error("broken"));
  expect(await Promise.all([first, second])).toMatchObject([{ status: 500 }, { status: 200, text: "run 2" }]);
});

test("a reply that an invalidation overtook goes to its own client, and the others share the next", async () => {
  const kit = openKit();
  const slow = gate();
  const get = await serve(kit, counting(slow.wait));
  const asked = [get(), get(), get()];
  await Promise.all([slow.entered, missed(kit, 3)]);
  await kit.cache.invalidateTag("flour");
  slow.open();
  expect((await Promise.all(asked)).map(({ text }) => text).sort()).toEqual(["run 1", "run 2", "run 2"]);
});

test("each variant that Vary names is loaded once, and a tag reaches them all", async () => {
  const kit = openKit();
  const slow = gate();
  const handler = vi.fn((req, res) =>
    slow.wait().then(() => res.vary("Accept-Language").send(req.get("Accept-Language") ?? "none")),
  );
  const get = await serve(kit, handler);
  const languages = ["de", "tr", "none", "tr", "de", "none"];
  const getAll = () =>
    Promise.all(languages.map((name) => get("/", name === "none" ? {} : { "Accept-Language": name })));
  const asked = getAll();
  await missed(kit, 6);
  slow.open();
  for (const replies of [await asked, await getAll()]) {
    expect(replies.map(({ text }) => text)).toEqual(languages);
    for (const { headers } of replies) expect(headers.vary).toMatch(/^accept-language$/i);
  }
  expect(handler).toHaveBeenCalledTimes(3);
  await kit.cache.invalidateTag("flour");
  await getAll();
  expect(handler).toHaveBeenCalledTimes(6);
});

test.each(["before", "after"])("compression may come %s it", async (place) => {
  const handlers = [(_req, res) => res.send("rye ".repeat(1_000))];
  const before = [];
  (place === "before" ? before : handlers).unshift(compression());
  const get = await serve(openKit(), handlers, {}, before);
  for (const cache of [expect.stringContaining("miss"), isHit]) {
    const zipped = await get("/", { "Accept-Encoding": "gzip" });
    expect(zipped).toMatchObject({ cache, headers: { "content-encoding": "gzip" } });
    expect(`${gunzipSync(zipped.bytes)}`).toBe("rye ".repeat(1_000));
    expect((await get()).text).toBe("rye ".repeat(1_000));
  }
});

describe("who shares a reply", () => {
  const texts = async (get, ...requests) => {
    const found = [];
    for (const each of requests) found.push((await get(...each)).text.slice(4));
    return found.join(" ");
  };

  test("credentials, ranges and other methods pass by", async () => {
    const get = await serve(openKit(), counting());
    const passing = [{ Cookie: "a=b" }, { Authorization: "Bearer a" }, { Range: "bytes=0-" }].map(
      (headers) => ["/", headers],
    );
    expect(await texts(get, ...passing, [], ...passing, ["/", {}, { method: "POST" }], [])).toBe(
      "1 2 3 4 5 6 7 8 4",
    );
  });

  test("key sets users apart, beside the URL and the host", async () => {
    const get = await serve(openKit(), counting(), { key: (req) => req.get("Authorization") });
    const [ann, bo] = [{ Authorization: "ann" }, { Authorization: "bo" }];
    const requests = [["/", ann], ["/", bo], ["/?page=2", ann], ["/", { ...ann, Host: "other" }], ["/"]];
    const unknown = ["/", { Cookie: "a=b" }];
    expect(await texts(get, ...requests, unknown, ...requests, unknown)).toBe("1 2 3 4 5 6 1 2 3 4 5 7");
  });

  test("query names the parameters that count, and tags may come from the request", async () => {
    const kit = openKit();
    const get = await serve(kit, counting(), { query: ["page"], tags: (req) => [req.path] });
    expect(await texts(get, ["/a?page=1"], ["/a?utm=x&page=1"], ["/a?page=2"], ["/b?page=1"])).toBe(
      "1 1 2 3",
    );
    await kit.cache.invalidateTag("/a");
    expect(await texts(get, ["/a?page=1"], ["/b?page=1"])).toBe("4 3");
  });

  test("HEAD is served from the cache, and never fills it", async () => {
    const get = await serve(openKit(), counting());
    expect(await get("/", {}, { method: "HEAD" })).toMatchObject({ cache: "corral; fwd=bypass" });
    expect(await get()).toMatchObject({ text: "run 2" });
    expect(await get("/", {}, { method: "HEAD" })).toMatchObject({
      cache: "corral; hit",
      headers: { "content-length": "5" },
    });
  });
});

describe("a handler that does not end well", () => {
  test("the reply of a client that left still serves those who wait", async () => {
    const kit = openKit();
    const [slow, closed] = [gate(), gate()];
    const get = await serve(
      kit,
      counting((_req, res) => res.on("close", closed.wait) && slow.wait()),
    );
    const leaving = new AbortController();
    get("/", {}, { signal: leaving.signal }).catch(() => undefined);
    await slow.entered;
    leaving.abort();
    await closed.entered;
    const second = get();
    await missed(kit, 2);
    slow.open();
    expect(await second).toMatchObject({ text: "run 1" });
  });

  test.each([
    ["that was cut short", (res) => res.on("close", () => res.end()).write("half")],
    ["whose pipe had sent nothing", (res) => new PassThrough().pipe(res)],
  ])("a stream %s is not stored, and holds nobody up", async (_, begin) => {
    const begun = gate();
    const handler = vi
      .fn((_req, res) => res.send("whole"))
      .mockImplementationOnce((_req, res) => {
        begin(res);
        begun.open();
      });
    const get = await serve(openKit(), handler, { loadTimeoutMs: 600_000 });
    const leaving = new AbortController();
    get("/", {}, { signal: leaving.signal }).catch(() => undefined);
    await begun.wait();
    leaving.abort();
    expect(await get()).toMatchObject({ text: "whole" });
  });

  test("a body that is shorter than its Content-Length is not stored", async () => {
    const handler = vi
      .fn((_req, res) => res.send("whole"))
      .mockImplementationOnce((_req, res) => res.set("Content-Length", "5").write("wh", () => res.end()));
    const get = await serve(openKit(), handler);
    await get("/", {}, { unread: true }).then((cutShort) => cutShort.on("error", () => undefined));
    expect(await get()).toMatchObject({ text: "whole" });
  });

  test("event streams flow at once, each to its own client", async () => {
    const get = await serve(openKit(), (_req, res) => res.type("text/event-stream").write("data: 1\n\n"), {
      loadTimeoutMs: 600_000,
    });
    for (const stream of await Promise.all([1, 2].map(() => get("/", {}, { unread: true })))) {
      expect(`${await once(stream, "data")}`).toBe("data: 1\n\n");
      stream.destroy();
    }
  });

  test("one that outlasts loadTimeoutMs still answers, and the others do not wait for it", async () => {
    const slow = gate();
    const get = await serve(openKit(), counting(vi.fn().mockImplementationOnce(slow.wait)), {
      loadTimeoutMs: 50,
    });
    const first = get();
    await slow.entered;
    expect(await get()).toMatchObject({ text: "run 2" });
    slow.open();
    expect(await first).toMatchObject({ text: "run 1", cache: "corral; fwd=miss" });
  });
});

test("while Redis is away every request runs the handler, and none waits for another", async () => {
  const { proxy, kit } = await startAlone();
  const slow = gate();
  const get = await serve(kit, counting(vi.fn().mockImplementationOnce(slow.wait)));
  proxy.cut();
  await expect.poll(() => kit.connections.cache.isUp).toBe(false);
  const first = get();
  await slow.entered;
  expect(await get()).toMatchObject({ text: "run 2", cache: "corral; fwd=bypass" });
  slow.open();
  expect(await first).toMatchObject({ text: "run 1" });
});

test("past maxLoads a request is refused with 503, and a handler may read the cache itself", async () => {
  const kit = openKit({ cache: { maxLoads: 1, loadWaitMs: 0 } });
  const slow = gate();
  const handlers = [
    cacheResponse(kit.cache, tagged),
    counting(() => kit.cache.getOrLoad("k", slow.wait, options)),
  ];
  const get = await serve(kit, handlers);
  const first = get("/a");
  await slow.entered;
  expect(await get("/b")).toMatchObject({ status: 503, headers: { "retry-after": "1" } });
  slow.open();
  expect(await first).toMatchObject({ text: "run 1" });
});

test("a request that a timeout answered is not answered again when it gets no turn", async () => {
  const kit = openKit({ cache: { maxLoads: 1, loadWaitMs: 0 } });
  const slow = gate();
  const timeOut = (req, res, next) => {
    next();
    if (req.path === "/b") queueMicrotask(() => res.status(504).end());
  };
  const get = await serve(kit, counting(slow.wait), {}, [timeOut]);
  const first = get("/a");
  await slow.entered;
  expect(await get("/b")).toMatchObject({ status: 504 });
  await missed(kit, 2);
  expect(await get("/c")).toMatchObject({ status: 503 });
  slow.open();
  expect(await first).toMatchObject({ text: "run 1" });
});

test("bad settings are refused at once, and a key that gives an object fails its request", async () => {
  const kit = openKit();
  expect(() => cacheResponse(kit, options)).toThrow("kit.cache");
  for (const bad of [{ ttlMs: 0 }, { ttl: 1 }, { tags: "flour" }, { key: "user" }, { query: "page" }]) {
    expect(() => cacheResponse(kit.cache, { ...options, ...bad })).toThrow(Object.keys(bad)[0]);
  }
  const get = await serve(kit, counting(), { key: () => ({ id: 1 }) });
  expect(await get()).toMatchObject({ status: 500, text: expect.stringContaining("key must give") });
});
