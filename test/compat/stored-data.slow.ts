import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hasRelease, openReleasedKit, releaseFile } from "../support/release.js";
import { newPrefix, openKit, startRedis } from "../support/stores.js";
import { refusals, ruleIn } from "../topology/acl.js";
import { STORED_DATA } from "./stored-data.js";

describe.skipIf(!hasRelease).each(Object.entries(STORED_DATA))("%s", (_, { write, read, carryOn }) => {
  test.each(["upgrade", "rollback"])("read whole and carried on, after the %s", async (step) => {
    const prefix = newPrefix();
    const [released, current] = [openReleasedKit({ prefix }), openKit({ prefix })];
    const [writer, successor] = step === "upgrade" ? [released, current] : [current, released];
    const written = await write(writer);
    const expectSameReading = async () =>
      expect({ data: await read(current, written) }).toMatchObject({ data: await read(released, written) });
    await expectSameReading();
    await carryOn(successor, written);
    await expectSameReading();
  });
});

test.skipIf(!hasRelease)(
  "the ACL rule in the release's docs still allows all that the release could do",
  async () => {
    const server = await startRedis({ requirepass: "admin" });
    await server.call(
      "ACL",
      "SETUSER",
      "corral",
      ...ruleIn(readFileSync(releaseFile("docs/production.md"), "utf8")),
    );
    for (const [index, { write, read, carryOn }] of Object.values(STORED_DATA).entries()) {
      const redis = `redis://corral:password@127.0.0.1:${server.port}`;
      const kit = openKit({ redis, prefix: `corral:${index}`, timeoutMs: 10_000 });
      const written = await write(kit);
      await read(kit, written);
      await carryOn(kit, written);
      await kit.close();
    }
    // The queue tries this one for tidying alone, and does without it.
    expect((await refusals([server])).filter((command) => command !== "hrandfield")).toEqual([]);
  },
);
