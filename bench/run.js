// Measures Corral and its peers side by side. docs/performance.md gives the method.
import { parseArgs } from "node:util";
import { withCleanUp } from "../dist/cli/clean-up.js";
import { publish } from "./harness/document.js";
import { describeMachine } from "./harness/machine.js";
import { installPeers } from "./harness/peers.js";
import { runRounds } from "./harness/rounds.js";
import { MAX_STOLEN_SHARE, watchStolenTime } from "./harness/steal.js";
import { Stores } from "./harness/stores.js";
import { figuresTable, goalsTable } from "./harness/tables.js";
import { BY_DEFAULT, loadWorkload, WORKLOADS } from "./workloads/index.js";

const FULL_ROUNDS = 3;
const USAGE = `Usage: npm run bench -- [workload…] [options]

Workloads   ${BY_DEFAULT.join(", ")}
When named  ${WORKLOADS.filter((name) => !BY_DEFAULT.includes(name)).join(", ")}

  --rounds <n>     rounds of each workload (default ${FULL_ROUNDS})
  --time <factor>  multiplies every timed phase (default 1)
  --only <text>    only the trials whose "case: contender" holds this text
  --profile        print where the time goes, and save CPU profiles in bench/profiles
  --write          rewrite these workloads' figures in docs/performance.md, and the chart`;

function refuse(reason) {
  console.error(`${reason}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rounds: { type: "string", default: String(FULL_ROUNDS) },
      time: { type: "string", default: "1" },
      only: { type: "string", default: "" },
      profile: { type: "boolean", default: false },
      write: { type: "boolean", default: false },
      help: { type: "boolean", short: "h" },
    },
  });
  const options = { ...values, rounds: Number(values.rounds), time: Number(values.time) };
  const unknown = positionals.find((name) => !WORKLOADS.includes(name));
  if (unknown !== undefined) throw new Error(`There is no workload "${unknown}".`);
  if (!Number.isInteger(options.rounds) || options.rounds < 1) throw new Error("--rounds must be 1 or more.");
  if (!(options.time > 0 && options.time <= 100)) throw new Error("--time must be above 0 and at most 100.");
  if (options.write && (options.rounds < FULL_ROUNDS || options.time < 1 || options.only || options.profile))
    throw new Error(`--write takes ${FULL_ROUNDS} or more whole rounds, without --only and --profile.`);
  return { ...options, names: positionals.length > 0 ? positionals : BY_DEFAULT };
}

let options;
try {
  options = readArguments();
} catch (error) {
  refuse(error.message);
}
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}

installPeers();
const interrupt = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort());

await withCleanUp(async (cleanUp) => {
  const stores = await Stores.start(cleanUp);
  const machine = await describeMachine(stores.redis);
  const goals = [];
  let skipped = 0;
  console.log(`${machine.hardware}; ${machine.software}`);
  for (const name of options.names) {
    const startedAt = performance.now();
    const stolenShare = watchStolenTime();
    try {
      const workload = await loadWorkload(name);
      const result = await runRounds(workload, stores, options, interrupt.signal);
      if (result.rows.length === 0) {
        skipped++;
        continue;
      }
      const seconds = Math.round((performance.now() - startedAt) / 1_000);
      console.log(`\n${name} (${seconds} s)\n\n${figuresTable(result)}`);
      goals.push(...result.goals);
      const stolen = stolenShare();
      // What runs once measures sizes, which a busy host does not change.
      if (stolen > MAX_STOLEN_SHARE && !workload.runsOnce) {
        console.error(
          `\nThe host took ${Math.round(stolen * 100)}% of the CPU time. Run ${name} again later.`,
        );
        if (options.write) process.exitCode = 1;
      } else if (options.write) publish(name, { ...machine, ...result });
    } catch (error) {
      process.exitCode = 1;
      if (interrupt.signal.aborted) return;
      console.error(`\n${name} failed, and has no figures: ${error.message}`);
    }
  }
  if (skipped === options.names.length) {
    console.error(`No trial's "case: contender" holds "${options.only}", so nothing was measured.`);
    process.exitCode = 2;
  }
  if (goals.length > 0) console.log(`\n${goalsTable(goals)}`);
});
