import express from "express";
import request from "supertest";
import { expect, test, vi } from "vitest";
import { cacheResponse } from "../../routes/index.js";
import { exampleIn, runExample } from "../support/docs.js";
import { openKit } from "../support/stores.js";

const run = (text: string, names: object) => runExample(exampleIn("docs/cache.md", text), { ...names });

test("the page's first example runs", async () => {
  const log = vi.fn();
  await run("loadFlour", { createToolkit: () => openKit(), console: { log } });
  expect(log).toHaveBeenCalledWith(expect.any(Number));
});

test("the page's token and codec are cached", async () => {
  const { cache } = openKit();
  await run("expires_in", { cache, fetchToken: () => ({ expires_in: 3_600 }) });
  expect(await cache.peek("partner-token")).toEqual({ expires_in: 3_600 });
  await run("const codec", { cache });
  expect(await cache.peek("site", { codec: { encode: String, decode: String } })).toBe(
    "https://example.com/",
  );
});

test("the page's route is cached until its tag is invalidated", async () => {
  const [kit, app, findArticle] = [openKit(), express(), vi.fn((id) => ({ id }))];
  await run("findArticle", { kit, app, cacheResponse, findArticle });
  for (const _ of ["miss", "hit"]) await request(app).get("/articles/42").expect({ id: "42" });
  await kit.cache.invalidateTag("article:42");
  await request(app).get("/articles/42");
  expect(findArticle).toHaveBeenCalledTimes(2);
});
