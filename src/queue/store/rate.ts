// A rate limit keeps the recent starts as a list of {time, count}, oldest first, so that it holds in any span
// of its window. Starts that are close together share an entry, with the later time: the list stays short,
// and the limit errs only on the safe side.
import { lua } from "../../redis/script.js";

const ENTRIES_PER_WINDOW = 64;

/** Those that still count. */
export const recentStarts = lua(
  [],
  `
local function recentStarts(starts, rate)
  local recent = {}
  for _, entry in ipairs(starts or {}) do
    if entry[1] + rate.windowMs >= now() then recent[#recent + 1] = entry end
  end
  return recent
end`,
);

/** How many jobs may start now, and if none, when one may. */
export const startsLeft = lua(
  [],
  `
local function startsLeft(recent, rate)
  local left = rate.limit
  for i = #recent, 1, -1 do
    left = left - recent[i][2]
    if left <= 0 then return 0, recent[i][1] + rate.windowMs + 1 end
  end
  return left
end`,
);

export const countStarts = lua(
  [recentStarts],
  `
local function countStarts(starts, rate, count)
  local recent, span = recentStarts(starts, rate), math.ceil(rate.windowMs / ${ENTRIES_PER_WINDOW})
  local last = recent[#recent]
  if last and math.floor(last[1] / span) == math.floor(now() / span) then last[1], last[2] = now(), last[2] + count
  else recent[#recent + 1] = {now(), count} end
  return recent
end`,
);
