import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { corral, tempFolder } from "../support/command.js";
import { finished, ROOT, startNode } from "../support/processes.js";
import { hasRelease, loadRelease, releaseFile } from "../support/release.js";
import { breakingOperations } from "./api-document.js";
import { breakingDeclarations, entryPoints } from "./declarations.js";

const read = (file: string) => readFileSync(file, "utf8");

describe.skipIf(!hasRelease)("what the release offers is still there", () => {
  test.each([
    [".", "src/index.ts"],
    ["./express", "routes/index.ts"],
    ["./shop", "src/shop/index.ts"],
  ])("the values exported from %s", async (entry, source) => {
    const released = Object.keys(loadRelease(entry)).filter((name) => name !== "__esModule");
    expect(Object.keys(await import(join(ROOT, source)))).toEqual(expect.arrayContaining(released));
  });

  test("the types, with their members, arguments and unions", () => {
    expect(breakingDeclarations(entryPoints(releaseFile(".")), entryPoints(ROOT))).toEqual([]);
  });

  test("the routes, with their parameters, bodies and replies", () => {
    const documents = [releaseFile("openapi.yaml"), join(ROOT, "openapi.yaml")].map((file) =>
      parse(read(file)),
    );
    expect(breakingOperations(...documents)).toEqual([]);
  });

  test("the settings", () => {
    const namesIn = (file: string) => read(file).match(/(?<=read\(\s*")[A-Z_]+/g);
    const released = namesIn(releaseFile("cli/settings.ts"));
    expect(released).toContain("REDIS_URL");
    expect(namesIn(join(ROOT, "cli/settings.ts"))).toEqual(expect.arrayContaining(released));
  });

  test("the commands and their flags", async () => {
    async function compareHelp(command: string[]) {
      const args = [...command, "--help"];
      const [was, is] = await Promise.all([
        finished(startNode(releaseFile("dist/cli/main.js"), args)),
        corral(args),
      ]);
      const flagsIn = (help: string) => help.match(/--[a-z-]+/g);
      const commandsIn = (help: string) =>
        help.split("Commands:")[1]?.match(/(?<=^ {2})(?!help)[a-z-]+/gm) ?? [];
      expect(flagsIn(is.stdout), args.join(" ")).toEqual(expect.arrayContaining(flagsIn(was.stdout)));
      expect(commandsIn(is.stdout)).toEqual(expect.arrayContaining(commandsIn(was.stdout)));
      for (const name of commandsIn(was.stdout)) await compareHelp([...command, name]);
    }
    await compareHelp([]);
  });
});

describe("the comparisons notice", () => {
  test("each kind of break in a type", () => {
    const folder = tempFolder();
    const declare = (name: string, text: string) => {
      writeFileSync(join(folder, name), text);
      return { ".": join(folder, name) };
    };
    const before = declare(
      "before.d.ts",
      `export declare function close(): void;
       export type State = "waiting" | "dead";
       export declare class Queue {
         add(data: string, options?: { mode?: "a" | "b"; delayMs?: number }): Promise<{ id: string; at: number }>;
         pause(): void;
         remove(id?: string): void;
       }`,
    );
    const after = declare(
      "after.d.ts",
      `export type State = "waiting" | "dead" | "held";
       export declare class Queue {
         add(data: string | number, options?: { mode?: "a" | "c"; group: string }): Promise<{ id: string | null; more: 1 }>;
         remove(id: string): void;
         resume(): void;
       }`,
    );
    expect(breakingDeclarations(before, after)).toEqual([
      "close is gone from .",
      'State can now be "held"',
      'Queue.add(options).mode no longer takes "b"',
      "Queue.add(options).delayMs is gone",
      "Queue.add(options).group is now required",
      "Queue.add().id can now be null",
      "Queue.add().at is gone",
      "Queue.pause is gone",
      "Queue.remove() needs more arguments",
      "Queue.remove(id) no longer takes undefined",
    ]);
  });

  test("each kind of break in a route", () => {
    const json = (properties, required) => ({
      content: { "application/json": { schema: { type: "object", properties, required } } },
    });
    const before = {
      paths: {
        "/jobs": {
          get: { responses: {} },
          post: {
            parameters: [{ in: "query", name: "limit", schema: { type: "integer", maximum: 100 } }],
            requestBody: json(
              { data: {}, delayMs: { type: ["integer", "null"] }, priority: { type: "integer" } },
              [],
            ),
            responses: {
              200: {},
              201: json({ id: { type: "string" }, state: { enum: ["waiting"] } }, ["id"]),
            },
          },
        },
      },
      components: { schemas: { Job: {} } },
    };
    const after = {
      paths: {
        "/jobs": {
          post: {
            parameters: [{ in: "query", name: "limit", schema: { type: "integer", maximum: 50 } }],
            requestBody: json({ data: {}, delayMs: { type: "number" }, group: { type: "string" } }, ["data"]),
            responses: { 201: json({ id: { type: "integer" }, state: { enum: ["waiting", "held"] } }, []) },
          },
        },
      },
      components: { schemas: {} },
    };
    expect(breakingOperations(before, after)).toEqual([
      "GET /jobs is gone",
      "POST /jobs .query.limit has a tighter maximum",
      "POST /jobs body.delayMs no longer takes null",
      "POST /jobs body.priority is gone",
      "POST /jobs body.data is now required",
      "POST /jobs 200 is gone",
      "POST /jobs 201.id can now be integer",
      "POST /jobs 201.state can now be held",
      "POST /jobs 201.id can now be missing",
      "the schema Job is gone",
    ]);
  });
});
