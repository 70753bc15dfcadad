import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createServer } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { openKit, startRedis } from "../support/stores.js";
import { expectEveryModuleWorks, expectServiceWorks, failureOf } from "./checks.js";
import { makeCertificate } from "./servers.js";

const host = "127.0.0.1";

test("TLS, by URL, by options and with a client certificate", async () => {
  const { config, cert, key, certFile } = makeCertificate();
  const settings = await config();
  const server = await startRedis(settings);
  const port = settings["tls-port"];
  await expectServiceWorks(`rediss://localhost:${port}`, certFile);
  await server.call("CONFIG", "SET", "tls-auth-clients", "yes");
  await expectEveryModuleWorks({ host, port, tls: { ca: cert, cert, key } });
});

test("a certificate that is not trusted, or is for another name, is refused and named", async () => {
  const { config, cert } = makeCertificate("DNS:localhost");
  const settings = await config();
  await startRedis(settings);
  const port = settings["tls-port"];
  const [untrusted, misnamed] = await Promise.all([
    failureOf(`rediss://${host}:${port}`),
    failureOf({ host, port, tls: { ca: cert } }),
  ]);
  expect([untrusted.code, misnamed.code]).toEqual(["REDIS_DENIED", "REDIS_DENIED"]);
  expect(untrusted.message).toMatch(/not trusted.*NODE_EXTRA_CA_CERTS/);
  expect(misnamed.message).toMatch(/for another name/);
  expect(untrusted.cause.message).toMatch(/self.signed/);
  expect(misnamed.cause.message).toMatch(/does not match/);
});

test.each([
  ["rediss://localhost:PORT"],
  ["redis://localhost:PORT?tls=true"],
  ["rediss+cluster://localhost:PORT"],
  ["rediss+sentinel://localhost:PORT/main"],
])("%s names its host in the handshake, and an untrusted certificate is no outage", async (url) => {
  const { cert, key } = makeCertificate();
  const names = new Set();
  const SNICallback = (name, done) => done(null, void names.add(name));
  const server = createServer({ cert, key, SNICallback }).listen(0, host);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const redis = url.replace("PORT", String((server.address() as AddressInfo).port));
  const errors = [];
  const kit = openKit({ redis, onError: (error) => errors.push(error.message) });
  await expect.poll(() => [...names]).toEqual(["localhost"]);
  const message = expect.stringMatching(/certificate that is not trusted/);
  expect((await kit.healthDetails()).state).toEqual({ status: "down", condition: "misconfigured", message });
  expect(errors).toEqual([message]);
});

test("a server that wants a client certificate says so", async () => {
  const { config, cert } = makeCertificate();
  const settings = { ...(await config()), "tls-auth-clients": "yes" };
  await startRedis(settings);
  const kit = openKit({
    redis: { host, port: settings["tls-port"], tls: { ca: cert } },
    onError: () => undefined,
  });
  await expect.poll(async () => (await kit.healthDetails()).state.message).toMatch(/client certificate/);
});
