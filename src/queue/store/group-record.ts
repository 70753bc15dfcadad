// A group's record is its three counts and its turn, packed, and then JSON with any of its other fields. Each
// job reads and writes it twice, and with the numbers in JSON too that took a fifth of Redis's time.
import { lua } from "../../redis/script.js";
import type { JobRateLimit } from "../job.js";

/** What is stored of a group. Scripts give it as JSON, with fields of their own that TypeScript ignores. */
export interface StoredGroup {
  waiting: number;
  delayed: number;
  active: number;
  /** False unless it may start a job now. */
  turn?: number | false;
  concurrency?: number;
  rateLimit?: JobRateLimit;
  paused?: true;
  heldUntil?: number;
  starts?: [time: number, count: number][];
  /** With a concurrency of 1: the job that has begun and is between two runs. No other may start. */
  begun?: { id: string; state: "waiting" | "delayed" };
  timerAt?: number;
}

const OTHER_FIELDS: (keyof StoredGroup)[] = [
  "concurrency",
  "rateLimit",
  "paused",
  "heldUntil",
  "starts",
  "begun",
  "timerAt",
];

/** Three little-endian 32-bit counts and a double, which is 0 for no turn. */
const NUMBERS = "<IIId";

/** `record` is false for a group that is not stored. */
export const readGroup = lua(
  [],
  `
local function readGroup(name, record)
  local waiting, delayed, active, turn, othersAt = 0, 0, 0, 0, nil
  if record then waiting, delayed, active, turn, othersAt = struct.unpack('${NUMBERS}', record) end
  turn = turn > 0 and turn
  local group = {
    name = name, waiting = waiting, delayed = delayed, active = active, turn = turn,
    storedTurn = turn, isStored = record and true, isTouched = false,
  }
  if record and #record >= othersAt then
    for field, value in pairs(cjson.decode(record:sub(othersAt))) do group[field] = value end
  end
  return group
end`,
);

export const writeGroup = lua(
  [],
  `
local function writeGroup(group)
  local numbers = struct.pack('${NUMBERS}', group.waiting, group.delayed, group.active, group.turn or 0)
  if not (${OTHER_FIELDS.map((field) => `group.${field}`).join(" or ")}) then return numbers end
  return numbers .. cjson.encode({${OTHER_FIELDS.map((field) => `${field} = group.${field}`).join(", ")}})
end`,
);
