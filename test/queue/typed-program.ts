// Compiled, and never run.
import type { AsJson, Queue, Toolkit } from "redis-corral";

export async function named(kit: Toolkit) {
  const queue = kit.queue("outgoing").named<{
    email: { data: { to: string }; result: string };
    pdf: { data: { pages: number }; result: number };
    ping: { data: null };
  }>();
  queue.work({ email: async (job) => job.data.to, pdf: (job) => job.data.pages, ping: () => {} });
  // @ts-expect-error a result of the wrong kind
  queue.work({ email: () => 1, pdf: () => 1, ping: () => {} });
  // @ts-expect-error a name without a handler
  queue.work({ email: () => "" });

  const job = await queue.add({ pages: 2 }, { name: "pdf", delayMs: 5 });
  (await queue.waitForResult<"pdf">(job.id)) satisfies number;
  // @ts-expect-error another name's data
  await queue.add({ pages: 2 }, { name: "email" });
  // @ts-expect-error another name's data
  await queue.addMany([{ name: "email", data: { pages: 2 } }]);
}

export function json(kit: Toolkit) {
  kit.queue<AsJson<{ at: Date; lines: { due?: Date }[] }>>("orders").work(async (job) => {
    job.data satisfies { at: string; lines: { due?: string }[] };
    (await job.step("now", async () => ({ at: new Date() }))).at satisfies string;
    await job.step("nothing", async () => {});
  });
}

export function generic<Data, Result>(queue: Queue<Data, Result>, data: Data, result: Result) {
  queue.work(() => result);
  queue.work({ kind: () => result });
  return queue.add(data);
}
