// Marks an invoice as paid and queues its receipt in one transaction, with Knex.
//
//   REDIS_URL=redis://127.0.0.1:6379 DATABASE_URL=postgres://127.0.0.1/app node examples/outbox-knex.js
import createKnex from "knex";
import { createToolkit } from "redis-corral";
import { createOutbox } from "redis-corral/postgres";

const { REDIS_URL, DATABASE_URL, KEY_PREFIX } = process.env;
const kit = createToolkit({ redis: REDIS_URL, prefix: KEY_PREFIX });
const knex = createKnex({ client: "pg", connection: DATABASE_URL });
const outbox = await createOutbox({ kit, database: DATABASE_URL });

// The outbox's statement has one placeholder, which Knex spells as a question mark.
const clientOf = (trx) => ({ query: (text, values) => trx.raw(text.replace("$1", "?"), values) });

await knex.raw("CREATE TABLE IF NOT EXISTS example_invoices (id serial PRIMARY KEY, paid boolean)");
const [{ id }] = await knex("example_invoices").insert({ paid: false }, ["id"]);

await knex.transaction(async (trx) => {
  await trx("example_invoices").where({ id }).update({ paid: true });
  await outbox.record(clientOf(trx), (effects) => effects.addJob("receipts", { invoiceId: id }));
});

// Usually another process does this.
const [job] = await kit.queue("receipts").reserve({ waitMs: 10_000 });
console.log(`sent the receipt for invoice ${job.data.invoiceId}`);
await kit.queue("receipts").complete(job.id, job.token);

await outbox.close();
await Promise.all([knex.destroy(), kit.close()]);
