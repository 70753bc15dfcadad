import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import request from "supertest";
import { onTestFinished } from "vitest";
import { type AppOptions, createApp } from "../../routes/app.js";
import { checkReply } from "./contract.js";
import { openKit } from "./stores.js";

export const API_KEY = "test-key-that-may-do-everything";
export const SESSION_SECRET = "test-secret-for-session-cookies-only";

/** A server calls the pipeline directly, as in `corral serve`. With TEST_DOOR=express, Express comes before it. */
const behindDoor = (app) =>
  process.env.TEST_DOOR === "express" ? (req, res) => app(req, res, () => res.destroy()) : app;

/** A supertest client that sends `headers`, and checks every reply against the API document. */
export function clientFor(url: string, headers: Record<string, string> = {}) {
  const send = (method: "get" | "post" | "put" | "patch" | "delete") => (path: string) =>
    request(url)
      [method](path)
      .set(headers)
      .expect((res) => checkReply(method.toUpperCase(), path, res.status, res.type, res.body));
  return {
    get: send("get"),
    post: send("post"),
    put: send("put"),
    patch: send("patch"),
    delete: send("delete"),
  };
}

/** One instance of the service, listening until the test ends. */
export async function startApp(options: Partial<AppOptions> = {}) {
  const kit = options.kit ?? openKit();
  const stopping = new AbortController();
  const app = createApp({
    apiKeys: [API_KEY],
    sessionSecret: SESSION_SECRET,
    signal: stopping.signal,
    ...options,
    kit,
  });
  const server = createServer(behindDoor(app)).listen({ port: 0, host: "127.0.0.1", backlog: 8_192 });
  await once(server, "listening");
  onTestFinished(() => {
    stopping.abort();
    server.close().closeAllConnections();
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const api = clientFor(url, { Authorization: `Bearer ${API_KEY}` });
  return {
    kit,
    url,
    server,
    stopping,
    /** A backend with a key that may do everything. */
    api,
    /** A caller with no key and no cookie. */
    guest: clientFor(url),
    /** Starts a session, and gives a client that sends its cookie. */
    async signIn(userId: string) {
      const { body, headers } = await api.post("/v1/sessions").send({ userId }).expect(201);
      const cookie = headers["set-cookie"][0].split(";")[0];
      return { ...clientFor(url, { Cookie: cookie }), cookie, sessionId: body.id };
    },
  };
}
