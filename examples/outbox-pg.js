// Marks an invoice as paid and queues its receipt in one transaction, with pg.
//
//   REDIS_URL=redis://127.0.0.1:6379 DATABASE_URL=postgres://127.0.0.1/app node examples/outbox-pg.js
import pg from "pg";
import { createToolkit } from "redis-corral";
import { createOutbox } from "redis-corral/postgres";

const { REDIS_URL, DATABASE_URL, KEY_PREFIX } = process.env;
const kit = createToolkit({ redis: REDIS_URL, prefix: KEY_PREFIX });
const pool = new pg.Pool({ connectionString: DATABASE_URL });
const outbox = await createOutbox({ kit, database: pool });

await pool.query("CREATE TABLE IF NOT EXISTS example_invoices (id serial PRIMARY KEY, paid boolean)");
const [{ id }] = (await pool.query("INSERT INTO example_invoices (paid) VALUES (false) RETURNING id")).rows;

const client = await pool.connect();
try {
  await client.query("BEGIN");
  await client.query("UPDATE example_invoices SET paid = true WHERE id = $1", [id]);
  await outbox.record(client, (effects) => {
    effects.addJob("receipts", { invoiceId: id });
    effects.invalidateTag(`invoice:${id}`);
  });
  await client.query("COMMIT");
} catch (error) {
  await client.query("ROLLBACK");
  throw error;
} finally {
  client.release();
}

// Usually another process does this.
const [job] = await kit.queue("receipts").reserve({ waitMs: 10_000 });
console.log(`sent the receipt for invoice ${job.data.invoiceId}`);
await kit.queue("receipts").complete(job.id, job.token);

await outbox.close();
await Promise.all([pool.end(), kit.close()]);
