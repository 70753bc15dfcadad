import { createToolkit } from "redis-corral";
import { createOutbox } from "redis-corral/postgres";

const [redis, prefix, database] = process.argv.slice(2);
const kit = createToolkit({ redis, prefix, timeoutMs: 10_000, notifications: { historyLength: 1_000 } });
const outbox = await createOutbox({ kit, database, databaseTimeoutMs: 20_000 });

for (;;) {
  await outbox.transaction(async (tx, effects) => {
    const [{ number }] = (await tx.query("UPDATE counter SET next = next + 1 RETURNING next - 1 AS number"))
      .rows;
    effects.addJob("mail", number);
    effects.publish("ann", number);
    effects.submitScore("count", "ann", 1, { mode: "add" });
  });
  process.send("committed");
}
