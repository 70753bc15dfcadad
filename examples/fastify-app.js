// Sessions, a rate limit, a cached page and a job in Fastify. The toolkit needs no Express.
//
//   REDIS_URL=redis://127.0.0.1:6379 node examples/fastify-app.js
import cookie from "@fastify/cookie";
import Fastify from "fastify";
import { createToolkit } from "redis-corral";

const { REDIS_URL, KEY_PREFIX, PORT = 3000 } = process.env;
const kit = createToolkit({ redis: REDIS_URL, prefix: KEY_PREFIX });
const limiter = kit.limiter("api", { limits: [{ limit: 100, windowMs: 60_000 }] });
const reports = kit.queue("reports");
const prices = new Map([["flour", "18.40"]]);

const app = Fastify();
await app.register(cookie);
app.decorateRequest("user", null);
app.addHook("onClose", () => kit.close());

app.addHook("onRequest", async (request, reply) => {
  const { token } = request.cookies;
  if (token) request.user = await kit.sessions.touch(kit.sessions.idOf(token));
  const subject = request.user ? `user:${request.user.userId}` : `address:${request.ip}`;
  const { allowed, retryAfterMs } = await limiter.consume(subject);
  if (!allowed)
    return reply
      .code(429)
      .header("Retry-After", Math.ceil(retryAfterMs / 1000))
      .send();
});

const signedIn = {
  preHandler: async (request, reply) => (request.user ? undefined : reply.code(401).send()),
};

app.post("/login", async (request, reply) => {
  // Check the password here.
  const { token } = await kit.sessions.create({ userId: request.body.user });
  return reply
    .setCookie("token", token, { path: "/", httpOnly: true, sameSite: "lax", secure: "auto" })
    .code(204)
    .send();
});

app.post("/logout-everywhere", signedIn, async ({ user }) => ({
  ended: await kit.sessions.destroyAll(user.userId),
}));

app.get("/prices", () =>
  kit.cache.getOrLoad("prices", async () => Object.fromEntries(prices), { ttlMs: 60_000, tags: ["prices"] }),
);

app.put("/prices/:product", signedIn, async (request, reply) => {
  prices.set(request.params.product, request.body.price);
  await kit.cache.invalidateTag("prices");
  return reply.code(204).send();
});

reports.work(async (job) => `Price list for ${job.data.userId}`);

app.post("/reports", signedIn, async ({ user }) => {
  const job = await reports.add({ userId: user.userId });
  return { report: await reports.waitForResult(job.id) };
});

console.log(await app.listen({ port: Number(PORT), host: "127.0.0.1" }));
process.once("SIGTERM", () => app.close());
