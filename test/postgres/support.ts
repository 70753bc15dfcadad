import pg from "pg";
import { expect, onTestFinished } from "vitest";
import { createOutbox } from "../../src/postgres/index.js";
import { newDatabase, openKit } from "../support/stores.js";

/** An app with a pool and an outbox, on a new database and a new toolkit unless given them. */
export async function openOutbox({ kit = openKit(), url = undefined, pool: config = {} } = {}) {
  url ??= await newDatabase();
  const pool = new pg.Pool({ connectionString: url, ...config }).on("error", () => undefined);
  const errors = [];
  const onError = (error) => errors.push(error);
  const outbox = await createOutbox({ kit, database: pool, databaseTimeoutMs: 20_000, onError });
  onTestFinished(() => outbox.close().then(() => pool.end()));

  /** Opens a transaction and records effects in it. The function that it gives ends it. */
  async function begin(describe) {
    const client = await pool.connect();
    const end = (how = "COMMIT") => client.query(how).finally(() => client.release());
    await client.query("BEGIN");
    await outbox.record(client, describe).catch((error) => end("ROLLBACK").then(() => Promise.reject(error)));
    return end;
  }
  const commit = async (describe) => (await begin(describe))();
  const pending = (count) => expect.poll(async () => (await outbox.status()).pending).toBe(count);
  return { kit, url, pool, outbox, errors, begin, commit, pending };
}

export async function jobsOf(kit, queue: string) {
  const { items } = await kit.queue(queue).listJobs({ state: "waiting", limit: 1_000 });
  return items.toSorted((a, b) => a.id.localeCompare(b.id)).map(({ data }) => data);
}

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);

/** Gives the queue one job and room for no more. The function that it gives lifts the limit. */
export async function fill(kit, name: string) {
  const queue = kit.queue(name);
  await queue.add("first");
  await queue.configure({ maxLength: 1 });
  return () => queue.configure({ maxLength: null });
}
