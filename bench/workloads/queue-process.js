import { processing } from "../fixtures/draining.js";
import { LAST_RELEASE, queuesAndRelease } from "../fixtures/release.js";
import { faster } from "../harness/goals.js";
import { trialsOf } from "../harness/measure.js";

export const trials = [
  ...trialsOf("concurrency 100", queuesAndRelease, processing(100)),
  ...trialsOf("concurrency 1", queuesAndRelease, processing(1)),
];

export const goals = [
  faster("Process jobs, concurrency 100", "concurrency 100", "BullMQ", 4),
  faster("Process jobs, concurrency 100", "concurrency 100", "bee-queue", 2.5),
  faster("Process jobs, concurrency 100", "concurrency 100", LAST_RELEASE, 0.9),
  faster("Process jobs, concurrency 1", "concurrency 1", ["BullMQ", "bee-queue"], 0.9),
  faster("Process jobs, concurrency 1", "concurrency 1", LAST_RELEASE, 0.9),
];
