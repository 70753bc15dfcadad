/**
 * A workload is a file here that exports:
 * - `trials`: each `{ case, contender, run(context), prepare?(context) }`. `run` gets a fresh process and
 *   returns figures by name. It throws unless the work was really done. `prepare` runs once, before the
 *   first round, and its data stays. Without it, Redis is emptied before each trial.
 * - `goals`: see harness/goals.js.
 * - `needsPostgres`, and `runsOnce` where rounds would add nothing.
 */
export const BY_DEFAULT = [
  "queue-process",
  "queue-add",
  "queue-groups",
  "queue-full-groups",
  "queue-flows",
  "limiter",
  "cache",
  "lock",
  "sessions",
  "session-latency",
  "leaderboard",
  "http",
  "http-writes",
  "bytes",
  "stampede",
  "streams",
  "outbox",
  "scale",
  "catalog",
  "import",
];
export const WORKLOADS = [...BY_DEFAULT, "soak"];

export async function loadWorkload(name) {
  return { name, ...(await import(`./${name}.js`)) };
}
