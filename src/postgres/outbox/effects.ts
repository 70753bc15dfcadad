import { randomUUID } from "node:crypto";
import { checkKey } from "../../cache/options.js";
import type { ScoreSubmission } from "../../leaderboard/index.js";
import { checkSubmission } from "../../leaderboard/submission.js";
import type { AddJobOptions } from "../../queue/index.js";
import { checkList, checkName, checkOptionNames, MAX_ITEMS } from "../../support/checks.js";
import { CorralError } from "../../support/errors.js";
import { checkIdempotencyKey } from "../../support/idempotency.js";
import { toJson } from "../../support/json.js";
import { currentTraceparent } from "../../support/tracing.js";
import type { Toolkit } from "../../toolkit.js";
import { type Effect, type NewRow, type Readers, toNewRow } from "./stored.js";

const MAX_EFFECTS = 100_000;
const MAX_LENGTH = 64 * 1024 * 1024;
/** The relay takes a digest of each effect, which runs out of stack at a few thousand levels. */
const MAX_DEPTH = 500;
const STRING_OR_BRACKET = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g;

/** Every effect happens once anyway. A key also makes two transactions share one. */
export interface EffectOptions {
  /** For 24 hours, a later effect with this key on the same queue, channel or board is left out. */
  idempotencyKey?: string;
}

/**
 * Collects what must happen in Redis if a transaction commits. Each method checks its arguments at once,
 * throws what the toolkit's own call would, and takes a copy of the data.
 */
export class OutboxEffects {
  private readonly rows: NewRow[] = [];
  private readonly invalidated = { keys: new Set<string>(), tags: new Set<string>() };
  private length = 0;
  private isSealed = false;

  /** @internal */
  constructor(private readonly kit: Toolkit) {}

  /** As `kit.queue(queue).add(data, options)`. Jobs of one queue and `group` are added in order. */
  addJob(queue: string, data: unknown, options: AddJobOptions = {}): void {
    this.kit.queue(checkName("queue", queue)).checkJob(data, options);
    const { idempotencyKey, ...rest } = options;
    if (rest.runAt instanceof Date) rest.runAt = rest.runAt.getTime();
    this.add({ kind: "job", queue, data, options: rest, idempotencyKey });
  }

  /** As `kit.cache.invalidate(keys)`. */
  invalidate(keys: string | readonly string[]): void {
    this.checkOpen();
    for (const key of checkKeys("key", keys)) this.invalidated.keys.add(key);
  }

  /** As `kit.cache.invalidateTag(tags)`. */
  invalidateTag(tags: string | readonly string[]): void {
    this.checkOpen();
    for (const tag of checkKeys("tag", tags)) this.invalidated.tags.add(tag);
  }

  /** As `kit.notifications.publish(channel, data)`. Messages of one channel are published in order. */
  publish(channel: string, data: unknown, options: EffectOptions = {}): void {
    checkOptionNames(options, ["idempotencyKey"]);
    checkName("channel", channel);
    toJson("data", data);
    this.add({ kind: "notification", channel, data, idempotencyKey: options.idempotencyKey });
  }

  /** As `kit.leaderboard(board).submit(member, score, options)`. One member's scores are applied in order. */
  submitScore(
    board: string,
    member: string,
    score: number,
    options: Pick<ScoreSubmission, "mode" | "data"> & EffectOptions = {},
  ): void {
    checkOptionNames(options, ["mode", "data", "idempotencyKey"]);
    const { mode, data, idempotencyKey } = options;
    checkName("board", board);
    checkSubmission({ member, score, mode, data });
    this.add({ kind: "scores", board, items: [{ member, score, mode, data }], idempotencyKey });
  }

  /** @internal Gives the rows to store. After it, an effect would be lost, so it is refused. */
  seal(): NewRow[] {
    this.addInvalidations(this.invalidated.keys, this.invalidated.tags, "this version");
    this.isSealed = true;
    return this.rows;
  }

  /** @internal */
  protected add(effect: Effect, readers: Readers = "this version"): void {
    this.checkOpen();
    checkIdempotencyKey(effect.idempotencyKey);
    const row = toNewRow(randomUUID(), { ...effect, traceparent: currentTraceparent() }, readers);
    checkDepth(row.effect);
    if (this.rows.length === MAX_EFFECTS || this.length + row.effect.length > MAX_LENGTH) {
      throw new CorralError("TOO_LARGE", "one call may record 100,000 effects and 64 MB. Split it.");
    }
    this.length += row.effect.length;
    this.rows.push(row);
  }

  /** @internal */
  protected addInvalidations(keySet: Set<string>, tagSet: Set<string>, readers: Readers): void {
    const [keys, tags] = [[...keySet], [...tagSet]];
    while (keys.length + tags.length > 0) {
      const part = { keys: keys.splice(0, MAX_ITEMS), tags: tags.splice(0, MAX_ITEMS) };
      this.add({ kind: "invalidation", ...part }, readers);
    }
  }

  private checkOpen(): void {
    if (!this.isSealed) return;
    throw new CorralError(
      "INVALID_INPUT",
      "these effects were stored when the callback ended, so this one would be lost. Await the code that adds it.",
    );
  }
}

function checkDepth(json: string): void {
  if (json.length <= 2 * MAX_DEPTH) return;
  let depth = 0;
  for (const [token] of json.matchAll(STRING_OR_BRACKET)) {
    if (token === "[" || token === "{") depth++;
    else if (token === "]" || token === "}") depth--;
    if (depth > MAX_DEPTH) throw new CorralError("TOO_LARGE", `an effect may nest ${MAX_DEPTH} levels deep.`);
  }
}

function checkKeys(field: string, given: string | readonly string[]): string[] {
  const list = typeof given === "string" ? [given] : checkList(`${field}s`, given);
  return Array.from(list, (key) => checkKey(field, key));
}
