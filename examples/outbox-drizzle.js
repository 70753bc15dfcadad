// Marks an invoice as paid and queues its receipt in one transaction, with Drizzle.
//
//   REDIS_URL=redis://127.0.0.1:6379 DATABASE_URL=postgres://127.0.0.1/app node examples/outbox-drizzle.js
import { eq } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { boolean, pgTable, serial } from "drizzle-orm/pg-core";
import { createToolkit } from "redis-corral";
import { createOutbox } from "redis-corral/postgres";

const { REDIS_URL, DATABASE_URL, KEY_PREFIX } = process.env;
const kit = createToolkit({ redis: REDIS_URL, prefix: KEY_PREFIX });
const db = drizzle(DATABASE_URL);
const outbox = await createOutbox({ kit, database: db.$client });

const invoices = pgTable("example_invoices", { id: serial().primaryKey(), paid: boolean() });
await db.execute("CREATE TABLE IF NOT EXISTS example_invoices (id serial PRIMARY KEY, paid boolean)");
const [{ id }] = await db.insert(invoices).values({ paid: false }).returning();

// The outbox opens the transaction, on a pg client that Drizzle can use.
await outbox.transaction(async (tx, effects) => {
  await drizzle(tx).update(invoices).set({ paid: true }).where(eq(invoices.id, id));
  effects.addJob("receipts", { invoiceId: id });
});

// Usually another process does this.
const [job] = await kit.queue("receipts").reserve({ waitMs: 10_000 });
console.log(`sent the receipt for invoice ${job.data.invoiceId}`);
await kit.queue("receipts").complete(job.id, job.token);

await outbox.close();
await Promise.all([db.$client.end(), kit.close()]);
