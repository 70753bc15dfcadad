// Works on the `fulfilment` queue, which gets one job for each order.
//
//   REDIS_URL=redis://127.0.0.1:6379 API_KEY=... node examples/fulfilment-worker.js
//
// REDIS_URL and KEY_PREFIX must be the service's own. Its embedded servers are private, so with those
// use fulfilment-worker.sh, which needs only HTTP. API_KEY, with the scope orders:write, lets it mark
// orders as fulfilled at CORRAL_URL.
import { createToolkit, PermanentJobError } from "redis-corral";

const { REDIS_URL, KEY_PREFIX, API_KEY, CORRAL_URL = "http://127.0.0.1:3000" } = process.env;
if (!REDIS_URL) {
  console.error("Set REDIS_URL to the service's state server.");
  process.exit(2);
}

if (!API_KEY) console.error("API_KEY is not set, so orders will not be marked as fulfilled.");

const kit = createToolkit({
  redis: REDIS_URL,
  prefix: KEY_PREFIX,
  onError: (error) => console.error(`${error}`),
});

// Tells whether the order may be packed. Once it is fulfilled it cannot be cancelled, so this comes first.
async function fulfil(orderId, signal) {
  const reply = await fetch(`${CORRAL_URL}/v1/orders/${encodeURIComponent(orderId)}/fulfil`, {
    method: "POST",
    headers: { Authorization: `Bearer ${API_KEY}` },
    signal,
  });
  const { code, detail } = await reply.json();
  // With a 404, the order is not one of this shop's, and there is nothing to mark.
  if (reply.ok || reply.status === 404) return true;
  if (code === "WRONG_ORDER_STATE") return false;
  throw new Error(`${code}: ${detail}`);
}

// A job can be delivered twice, so real work here should be keyed on the order's id.
async function pack(job) {
  const orderId = job.data?.orderId;
  if (orderId === undefined) throw new PermanentJobError("The job has no orderId.");
  if (API_KEY && !(await fulfil(orderId, job.signal))) return { cancelled: orderId };
  return { packed: orderId };
}

kit
  .queue("fulfilment")
  .work(pack, { concurrency: 10 })
  .on("completed", (job, result) =>
    console.log(`${result.cancelled ? "skipped" : "packed"} order ${job.data.orderId}`),
  )
  .on("dead", (job, error) => console.error(`gave up on job ${job.id}: ${error.message}`));

// Running jobs finish first, and then the process ends by itself.
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => kit.close());
