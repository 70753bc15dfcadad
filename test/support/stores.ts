import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { inject, onTestFinished } from "vitest";
import { createToolkit, type Toolkit, type ToolkitOptions } from "../../src/index.js";
import { launchPgBouncer, releasePool } from "./pgbouncer.js";
import { launchRedis } from "./redis-server.js";

/** The URLs of the shared servers. A test that breaks or reconfigures a server starts its own. */
export const stores: Record<"redis" | "cacheRedis" | "postgres" | "directPostgres", string> =
  inject("stores");

/** Whether `stores.postgres`, and so each new database, is behind PgBouncer. */
export const isPooled = stores.postgres !== stores.directPostgres;

/** A loaded test machine can stall a healthy server. Tests of faults use the real default. */
const PATIENT_MS = 10_000;

export const newPrefix = () => `test-${randomUUID().slice(0, 8)}`;

/** A toolkit under a prefix of its own, closed when the test ends. It uses the shared servers unless given `redis`. */
export function openKit(options: Partial<ToolkitOptions> = {}): Toolkit {
  const shared = { redis: stores.redis, cacheRedis: stores.cacheRedis, timeoutMs: PATIENT_MS };
  const kit = createToolkit({
    ...(options.redis ? {} : shared),
    prefix: newPrefix(),
    ...options,
  } as ToolkitOptions);
  onTestFinished(() => kit.close());
  return kit;
}

/** Toolkits that share their data, as instances of one service do. */
export function openKits(count: number, options: Partial<ToolkitOptions> = {}): Toolkit[] {
  const prefix = newPrefix();
  return Array.from({ length: count }, () => openKit({ prefix, ...options }));
}

/** A Redis server for this test alone. */
export async function startRedis(...args: Parameters<typeof launchRedis>) {
  const server = await launchRedis(...args);
  onTestFinished(() => server.remove());
  return server;
}

/** The URL of a new, empty database on the shared Postgres. */
export async function newDatabase(): Promise<string> {
  const name = `test_${randomUUID().slice(0, 8)}`;
  const admin = new pg.Client(stores.directPostgres);
  await admin.connect();
  await admin.query(`CREATE DATABASE ${name}`).finally(() => admin.end());
  if (isPooled) onTestFinished(() => releasePool(stores.postgres, name));
  return stores.postgres.replace(/postgres$/, name);
}

/** The same database, not through the shared PgBouncer. */
export function directUrl(databaseUrl: string): string {
  return databaseUrl.replace(new URL(stores.postgres).host, new URL(stores.directPostgres).host);
}

/** A PgBouncer for this test alone. Resolves to the database's URL through it. */
export async function startPgBouncer(databaseUrl: string, settings?: Parameters<typeof launchPgBouncer>[1]) {
  const pooler = await launchPgBouncer(directUrl(databaseUrl), settings);
  onTestFinished(() => pooler.remove());
  return pooler.url;
}

/** The keys that match a pattern, on every master. */
export async function keysMatching(connection: Toolkit["connections"]["state"], pattern: string) {
  await connection.firstAttempt();
  const lists = connection
    .nodes("master")
    .map((node) => connection.commandOn<string[]>(node, "KEYS", pattern));
  return (await Promise.all(lists)).flat().sort();
}

/** The path of a public data file beside the checkout, or undefined where it is absent. */
export function sharedData(name: string): string | undefined {
  const path = fileURLToPath(new URL(`../../../shared/data/${name}`, import.meta.url));
  return existsSync(path) ? path : undefined;
}
