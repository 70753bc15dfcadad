import { expect, test } from "vitest";
import { routeGroups } from "../../routes/groups.js";
import { API_KEY, clientFor, startApp } from "../support/app.js";

async function startWith(scopes: string) {
  const app = await startApp({ apiKeys: [API_KEY, `narrow:${scopes}`] });
  return { ...app, narrow: clientFor(app.url, { Authorization: "Bearer narrow" }) };
}

test("a worker's key takes, reads and finishes its queue's jobs", async () => {
  const { api, narrow } = await startWith("queues:work:mail");
  await api.post("/v1/queues/mail/jobs").send({ data: 1 }).expect(201);
  await narrow.post("/v1/queues/payroll/reserve").send({}).expect(403);
  const [{ id, token }] = (await narrow.post("/v1/queues/mail/reserve").send({}).expect(200)).body.items;
  await narrow.post(`/v1/queues/mail/jobs/${id}/extend`).send({ token }).expect(200);
  await narrow.post(`/v1/queues/mail/jobs/${id}/complete`).send({ token }).expect(200);
  await narrow.get(`/v1/queues/mail/jobs/${id}`).expect(200, /"completed"/);
});

test("every write that a worker's key may make, but for taking jobs, needs a lease's token", async () => {
  const { narrow } = await startWith("queues:work:mail");
  const writes = routeGroups
    .flatMap(({ routes }) => routes)
    .filter(
      ({ id, method, path }) => /^\/(queues|flows)/.test(path) && method !== "get" && id !== "reserveJobs",
    );
  for (const { method, path } of writes) {
    const { status, body } = await narrow[method](`/v1${path.replace(/\{\w+\}/g, "mail")}`).send({});
    if (status !== 403) expect(body.errors, path).toContainEqual({ field: "token", message: "Required" });
  }
});

test("lists and flows show a key only its own queues, and it adds no flow that uses another", async () => {
  const { api, narrow } = await startWith("queues:read:mail*+queues:write:mail*");
  const flow = { queue: "mail", children: [{ queue: "mail-eu", children: [{ queue: "payroll" }] }] };
  await narrow.post("/v1/flows").send(flow).expect(403);
  expect((await api.get("/v1/queues")).body.items).toEqual([]);

  const { id } = (await api.post("/v1/flows").send(flow).expect(201)).body;
  const tree = await narrow.get(`/v1/flows/mail/${id}`).expect(200);
  expect(tree.body.children).toMatchObject([{ queue: "mail-eu", children: [] }]);
  await api.get(`/v1/flows/mail/${id}`).expect(200, /payroll/);
  expect((await narrow.get("/v1/queues")).body.items).toMatchObject([{ name: "mail" }, { name: "mail-eu" }]);
});
