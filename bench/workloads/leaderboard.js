import { boards, fillBoard, scoreUpdates } from "../fixtures/boards.js";
import { faster } from "../harness/goals.js";
import { throughput, trialsOf } from "../harness/measure.js";

const MEMBERS = 1_000_000;

const fills = Object.fromEntries(
  Object.entries(boards).map(([name, open]) => [
    name,
    async (context) => fillBoard(await open(context, 1), MEMBERS),
  ]),
);

const updates = (inFlight) =>
  trialsOf(`${inFlight} in flight`, boards, async (context, open) =>
    throughput(context, inFlight, scoreUpdates(await open(context, inFlight), MEMBERS)),
  ).map((trial) => ({ ...trial, prepare: fills[trial.contender] }));

export const trials = [...updates(256), ...updates(1)];

export const goals = [
  faster("Score updates with rank, 256 in flight", "256 in flight", "redis-rank", 1.75),
  faster("Score updates with rank, 1 in flight", "1 in flight", "redis-rank", 0.95),
];
