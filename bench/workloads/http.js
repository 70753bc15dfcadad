import assert from "node:assert/strict";
import { categoryPage } from "../fixtures/data.js";
import { CONNECTIONS, measureRequests } from "../fixtures/http-load.js";
import { startService } from "../fixtures/service.js";
import { faster } from "../harness/goals.js";
import { times, trialsOf } from "../harness/measure.js";
import { startHttpServer } from "../harness/server.js";
import { sum } from "../harness/statistics.js";

const CASE = `${CONNECTIONS} connections`;
const PATH = "/v1/products?category=flour";
const PAGE = categoryPage("flour");
const PAGE_BYTES = JSON.stringify(PAGE).length;
const EXPRESS = new URL("../fixtures/express-server.js", import.meta.url);
const OWN_SERVER = new URL("../fixtures/own-server.js", import.meta.url);

const CREATE_APP = "Corral's createApp";
const USUAL = "the usual Express stack";
const BARE = "Express alone, a ready buffer";

async function startCorral(context, program) {
  const service = await startService(context, program);
  for (const { sku, inStock, ...fields } of PAGE.items) await service.call("PUT", `/products/${sku}`, fields);
  return {
    ...service,
    signIn: async (userId) => (await service.call("POST", "/sessions", { userId })).cookie,
  };
}

/** Each gives a running server, with `signIn`, which gives a user's cookie. */
const servers = {
  Corral: (context) => startCorral(context),
  [CREATE_APP]: (context) => startCorral(context, OWN_SERVER),
  async [USUAL]({ redisUrl }) {
    const server = await startHttpServer(EXPRESS, ["usual", redisUrl]);
    const signIn = async (userId) =>
      (await fetch(`${server.url}/sign-in/${userId}`, { method: "POST" })).headers
        .get("set-cookie")
        .split(";")[0];
    return { ...server, signIn };
  },
  [BARE]: () => startHttpServer(EXPRESS, ["bare"]),
};

export const trials = trialsOf(CASE, servers, async (context, start) => {
  const server = await start(context);
  const cookies = await times(CONNECTIONS, (number) => server.signIn?.(`user${number}`) ?? "none=1");
  const remaining = async (cookie) => {
    const reply = await fetch(server.url + PATH, { headers: { cookie } });
    assert.deepEqual(await reply.json(), PAGE);
    return Number(/r=(\d+)/.exec(reply.headers.get("ratelimit"))?.[1]);
  };
  const quota = async () => sum(await Promise.all(cookies.map(remaining)));

  const quotaBefore = await quota();
  const requests = cookies.map((cookie) => ({ path: PATH, headers: { cookie } }));
  const isPage = ({ status, bodyBytes }) => status === 200 && bodyBytes === PAGE_BYTES;
  const { figures, replies } = await measureRequests(context, server, requests, isPage);
  // Requests that were not signed in would share one quota, and each would be counted 64 times here.
  if (server.signIn) assert.equal(quotaBefore - (await quota()), replies + CONNECTIONS);
  return figures;
});

export const needsPostgres = true;

export const goals = [
  faster("Category page over HTTP", CASE, BARE, 2),
  faster("Category page over HTTP", CASE, USUAL, 6),
  {
    work: "Category page through createApp",
    atLeast: 3,
    unit: "×",
    measure: (median) => ({
      peer: USUAL,
      value: median(CASE, CREATE_APP, "perSecond") / median(CASE, USUAL, "perSecond"),
    }),
  },
];
