import { expect, test } from "vitest";
import { SessionStore } from "../../routes/index.js";
import { clientFor } from "../support/app.js";
import { openKit, startApp } from "./support.js";

test("a backend grants, replaces and withdraws channels, and the user can do none of that", async () => {
  const { api, url, kit } = await startApp();
  const { body } = await api
    .post("/v1/sessions")
    .send({ userId: "ann", channels: ["team:7", "a\tb", "team:7"] })
    .expect(201);
  const granted = ["team:7", "a\tb"];
  expect(body).toMatchObject({ channels: granted, data: {} });
  expect(await kit.sessions.touch(body.id)).toEqual({ userId: "ann", channels: granted });

  const ann = clientFor(url, { Cookie: body.cookie });
  const path = `/v1/sessions/${body.id}`;
  const forged = { channels: ["x"], "corral:channels": ["x"] };
  await ann
    .patch("/v1/session")
    .send({ channels: ["x"] })
    .expect(400);
  await ann
    .patch(path)
    .send({ channels: ["x"] })
    .expect(403);
  await ann.patch("/v1/session").send({ userData: forged }).expect(200);
  await api.patch(path).send({ data: forged }).expect(200);
  expect((await ann.get("/v1/session")).body.channels).toEqual(granted);

  await api
    .patch(path)
    .send({ channels: ["team:8"] })
    .expect(200);
  expect(await kit.sessions.peek(body.id)).toEqual({ userId: "ann", channels: ["team:8"] });
  expect((await api.patch(path).send({ channels: [] }).expect(200)).body.channels).toEqual([]);
  expect(await kit.sessions.peek(body.id)).toEqual({ userId: "ann" });
  await kit.sessions.destroy(body.id);
  expect(await kit.sessions.peek(body.id)).toBeNull();
});

test("a session loses its channels when another user signs in to it", async () => {
  const kit = openKit();
  const store = new SessionStore({ kit });
  const { id, token } = await kit.sessions.create({ userId: "ann", channels: ["team:7"] });
  await store.set(token, Object.assign(await store.get(token), { theme: "dark" }));
  expect(await kit.sessions.peek(id)).toEqual({ userId: "ann", channels: ["team:7"] });
  await store.set(token, Object.assign(await store.get(token), { userId: "bo" }));
  expect(await kit.sessions.peek(id)).toEqual({ userId: "bo" });
});

test("bad channels are refused by name, and nothing is written", async () => {
  const { sessions } = openKit();
  for (const channels of ["team", [""], [7], Array.from({ length: 101 }, (_, n) => `c${n}`)]) {
    await expect(sessions.create({ userId: "ann", channels })).rejects.toThrow(/channels(\.0)? must be/);
  }
  expect((await sessions.list("ann")).items).toEqual([]);
});
