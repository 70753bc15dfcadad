import { expect } from "vitest";
import type { Toolkit } from "../../src/index.js";
import { withDeadline } from "../../src/support/deadline.js";
import { API_KEY, clientFor } from "../support/app.js";
import * as cache from "./calls/cache.js";
import { type Call, clientsFor, type Need, throwIfRefused } from "./calls/call.js";
import * as catalog from "./calls/catalog.js";
import * as leaderboards from "./calls/leaderboards.js";
import * as limiters from "./calls/limiters.js";
import * as locks from "./calls/locks.js";
import * as middleware from "./calls/middleware.js";
import * as notifications from "./calls/notifications.js";
import * as orders from "./calls/orders.js";
import * as queues from "./calls/queues.js";
import * as service from "./calls/service.js";
import * as sessions from "./calls/sessions.js";

export type { Need };
export const { ORDER } = orders;

const AREAS = [
  cache,
  locks,
  leaderboards,
  sessions,
  limiters,
  middleware,
  queues,
  notifications,
  catalog,
  orders,
  service,
];

/** Stores what the calls read, and gives a signed-in user's cookie. */
export async function seed(url: string): Promise<string> {
  const api = clientFor(url, { Authorization: `Bearer ${API_KEY}` });
  await api.put("/v1/products/RYE").send({ name: "Rye", price: 10, category: "flour", stock: 100_000 });
  await api.put("/v1/leaderboards/season").send({ mode: "add" }).expect(201);
  for (const onOutage of ["allow", "refuse"]) {
    await api.put(`/v1/limiters/${onOutage}`).send({ limits: limiters.LIMITS, onOutage }).expect(201);
    await api.post(`/v1/limiters/${onOutage}/consume`).send({ subject: "ann" }).expect(200);
  }
  await api.get("/v1/products?category=flour").expect(200);
  await api.get("/v1/products/RYE").expect(200);
  const { headers } = await api.post("/v1/sessions").send({ userId: "ann" }).expect(201);
  return headers["set-cookie"][0].split(";")[0];
}

export function libraryCalls(kit: Toolkit): Call[] {
  return AREAS.flatMap((area) => area.library?.(kit) ?? []);
}

export function httpCalls(url: string, cookie: string): Call[] {
  const calls = AREAS.flatMap((area) => area.http?.(clientsFor(url, cookie)) ?? []);
  return calls.map(([name, need, send]) => [`HTTP ${name}`, need, () => send().then(throwIfRefused)]);
}

/**
 * Makes every call at once, and gives each one's outcome: "ok", an error's code, or "late". The bound
 * counts time in which the event loop was free, so that a loaded machine does not fail it.
 */
export async function outcomes(calls: Call[], boundMs = 20_000): Promise<Record<string, string>> {
  const settled = calls.map(async ([name, , run]) => [
    name,
    await withDeadline(Promise.resolve(run()), boundMs, () => new Error("late")).then(
      () => "ok",
      (error) => error.code ?? error.message,
    ),
  ]);
  return Object.fromEntries(await Promise.all(settled));
}

/** The outcomes that `calls` should have when each need in `refused` fails with a matching code. */
export function expected(calls: Call[], refused: Partial<Record<Need, RegExp>> = {}) {
  return Object.fromEntries(
    calls.map(([name, need]) => [name, refused[need] ? expect.stringMatching(refused[need]) : "ok"]),
  );
}
