import { randomUUID } from "node:crypto";
import express from "express";
import request from "supertest";
import { cacheResponse, concurrencyLimit } from "../../../routes/index.js";
import type { Toolkit } from "../../../src/index.js";
import { type Call, throwIfRefused } from "./call.js";

export function library(kit: Toolkit): Call[] {
  const through = (middleware) => {
    const app = express().use(middleware, (_, res) => res.json({}));
    return () => request(app).get(`/${randomUUID()}`).then(throwIfRefused);
  };
  const limit = (onOutage) =>
    concurrencyLimit(kit, { name: "exports", limit: 1, key: () => randomUUID(), onOutage });
  return [
    ["cacheResponse", "nothing", through(cacheResponse(kit.cache, { ttlMs: 60_000 }))],
    ["concurrencyLimit that allows", "nothing", through(limit("allow"))],
    ["concurrencyLimit that refuses", "state write", through(limit("refuse"))],
  ];
}
