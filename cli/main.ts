#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError } from "commander";
import { CorralError } from "../src/support/errors.js";
import { packageVersion } from "../src/support/package-files.js";
import { type Outcome, printable, showProgress } from "./output.js";
import { readSettings } from "./settings.js";

const FAILED = 1;
const MISUSED = 2;

const program = new Command("corral")
  .description(
    "Leaderboards, sessions, rate limits, queues and notifications on Redis, over a cached catalog.",
  )
  .version(packageVersion())
  .showHelpAfterError("Run corral --help for the commands and their options.")
  .exitOverride()
  .addHelpText(
    "after",
    `
Settings come from the environment: HOST, PORT, REDIS_URL, CACHE_REDIS_URL, DATABASE_URL, DATA_DIR,
API_KEYS, SESSION_SECRET and others. With none, the stores are embedded in ./.corral.

Exit status: 0 done, ${FAILED} failed or found a risk, ${MISUSED} wrong arguments.`,
  );

/** Gives a command --json, and prints its outcome or its error either way. */
function reporting<Flags>(
  command: Command,
  run: (flags: Flags, ...args: string[]) => Promise<Outcome>,
): void {
  command.option("--json", "print the result as JSON").action(async () => {
    const { json, ...flags } = command.opts();
    const { result, text, failed } = await run(flags as Flags, ...command.args).catch((error: Error) => {
      if (!json) throw error;
      const result =
        error instanceof CorralError
          ? { code: error.code, detail: error.detail }
          : { code: "INTERNAL", detail: error.message };
      return { result, text: "", failed: true };
    });
    console.log(json ? JSON.stringify(result, null, 2) : printable(text));
    if (failed) process.exitCode = FAILED;
  });
}

// Each command is loaded when it runs, so that --help and doctor need not wait for Express.
program
  .command("serve")
  .description("run the REST service, its docs and the dashboard")
  .action(async () => (await import("./commands/serve.js")).serve(readSettings()));

reporting(
  program.command("doctor").description("check each Redis server for settings that could lose data"),
  async () => (await import("./commands/doctor.js")).doctor(readSettings()),
);

const importCommand = program
  .command("import")
  .description("create and update products from a CSV or .xlsx file")
  .argument("<file>")
  .option("--skip-invalid", "import the sound rows, and report the others")
  .option("--dry-run", "show the columns and the first rows, but write nothing")
  .option("--preview-token <token>", "from a dry run: make exactly its changes, or none")
  .option("--format <name>", "plain, or a platform such as shopify (default: by the headers)")
  .option("--sheet <name>", "the sheet to read, in a workbook where several hold products")
  .option("--charset <name>", "the file's encoding, such as windows-1252 (default: utf-8)")
  .option("--delimiter <mark>", ", ; | or tab (default: the one that splits the header row)", (mark) =>
    mark === "tab" ? "\t" : mark,
  )
  .option("--decimal <mark>", ". or , (needed only if the file does not show how to read 2,400)");
for (const field of ["sku", "name", "price", "category", "stock", "tags", "description"]) {
  importCommand.option(
    `--${field} <header>`,
    `the ${field} column, if its header is not a usual one ("" leaves it alone)`,
  );
}
reporting(importCommand, async (flags: object, file) =>
  (await import("./commands/import.js")).importFile(readSettings(), file, flags),
);

reporting(
  program
    .command("sessions")
    .description("work on stored sessions")
    .command("import")
    .description("bring over the live sessions that stock connect-redis wrote at REDIS_URL")
    .option("--prefix <prefix>", "the stock store's prefix", "sess:")
    .option("--target-prefix <prefix>", "the prefix of the store that takes over (default: the same)")
    .option("--user-id-field <path>", "where a session holds its user's id, such as passport.user", "userId")
    .option("--dry-run", "count, but write nothing"),
  async (flags: object) =>
    (await import("./commands/sessions-import.js")).importSessions(readSettings(), flags),
);

const queues = program.command("queues").description("list, show, retry, pause, resume and import queues");
const queueCommands = () => import("./commands/queues.js");
reporting(queues.command("list").description("list the queues, with their counts"), async () =>
  (await queueCommands()).listQueues(readSettings()),
);
reporting(
  queues.command("show <queue> [id]").description("show a queue, its groups and its dead jobs, or one job"),
  async (_flags, name, id) => (await queueCommands()).showQueue(readSettings(), name, id),
);
reporting(
  queues
    .command("retry <queue> [id]")
    .description("retry one dead job, or all that were not cancelled")
    .option("--name <name>", "only jobs with this name")
    .option("--group <group>", "only jobs of this group"),
  async (filter: object, name, id) => (await queueCommands()).retryJobs(readSettings(), name, id, filter),
);
reporting(queues.command("pause <queue>").description("start no more of its jobs"), async (_flags, name) =>
  (await queueCommands()).setPaused(readSettings(), name, true),
);
reporting(queues.command("resume <queue>").description("start its jobs again"), async (_flags, name) =>
  (await queueCommands()).setPaused(readSettings(), name, false),
);
reporting(
  queues
    .command("import <queue>")
    .description("bring over the jobs and schedulers of a paused BullMQ 5 or 6 queue")
    .option("--from <url>", "BullMQ's Redis server (default: REDIS_URL)")
    .option("--prefix <prefix>", "BullMQ's prefix", "bull")
    .option("--to <queue>", "the queue that takes them (default: the same name)")
    .option("--time-zone <zone>", "for schedulers without tz: the zone of BullMQ's workers (default: UTC)")
    .option("--dry-run", "report, but write nothing"),
  async (flags: object, name) =>
    (await import("./commands/queues-import.js")).importQueue(readSettings(), name, flags),
);

const keys = program.command("keys").description("make, list and revoke API keys");
reporting(
  keys
    .command("create")
    .description("make a key, and print it this once")
    .argument("<name>", "who or what uses it")
    .requiredOption("--scope <scopes...>", "what it may do, such as queues:work:mail, or '*' for everything")
    .option("--expires-at <time>", "such as 2030-01-01T00:00:00Z (default: never)"),
  async (flags: { scope: string[] }, name) =>
    (await import("./commands/keys.js")).createKey(readSettings(), name, flags),
);
reporting(keys.command("list").description("list the keys that work"), async () =>
  (await import("./commands/keys.js")).listKeys(readSettings()),
);
reporting(
  keys
    .command("revoke")
    .description("stop a key on every instance")
    .argument("<id>", "its id, or the key itself"),
  async (_flags, id) => (await import("./commands/keys.js")).revokeKey(readSettings(), id),
);

reporting(
  program
    .command("demo")
    .description("send 500 dealers at one expired page, with and without protection, on throwaway stores")
    .option("--query-ms <ms>", "how long the page's query takes", queryTime, 200),
  async (flags: { queryMs: number }) => (await import("./commands/demo.js")).demo(flags),
);

function queryTime(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 2_000)
    throw new InvalidArgumentError("Give a whole number up to 2000.");
  return Number(text);
}

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : MISUSED;
  } else {
    showProgress("");
    console.error(printable(`corral: ${(error as Error).message}`));
    process.exitCode = FAILED;
  }
}
