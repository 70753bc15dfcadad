// Reads a queue as BullMQ 5 and 6 store it, and never writes to it.
import type { Connection } from "../../redis/connection.js";
import { MAX_ITEMS } from "../../support/checks.js";
import { CorralError } from "../../support/errors.js";
import { MAX_LOG_LINES } from "../limits.js";

export type Fields = Record<string, string | undefined>;

/** Where a job stands. `score` is its order and time in a sorted set. */
export interface Place {
  id: string;
  state: "active" | "waiting-children" | "waiting" | "prioritized" | "delayed" | "failed";
  score: number;
}

export interface SourceJob extends Place {
  /** Empty if the job has been removed meanwhile. */
  fields: Fields;
  logs: string[];
  hasChildren: boolean;
  /** Its deduplication id has passed to another job, or is also a job's own id. */
  sharesDeduplicationId: boolean;
}

const CHILD_KEYS = ["dependencies", "processed", "failed", "unsuccessful"];
/** A delayed job's score is its due time, with 12 more bits for the order. */
const SCORES_PER_MS = 0x1000;

export const dueTimeOf = ({ score }: Place) => Math.floor(score / SCORES_PER_MS);

export class BullMQSource {
  readonly root: string;

  constructor(
    private readonly redis: Connection,
    prefix: string,
    name: string,
  ) {
    this.root = `${prefix}:${name}:`;
  }

  /** `meta`, a job's id, or `repeat:` and a scheduler's id. */
  async fields(part: string): Promise<Fields> {
    const words = await this.command<string[]>("HGETALL", this.root + part);
    return Object.fromEntries(pairs(words));
  }

  /** Every job that has not completed, in the order in which BullMQ would run them. Failed ones end it, newest first. */
  async places(): Promise<Place[]> {
    // A worker promotes and finishes jobs even while the queue is paused. So each state is read before those
    // that it leads to, and a job's last sighting counts.
    const active = await this.list("active", "active");
    const parents = await this.sortedSet("waiting-children");
    const delayed = await this.sortedSet("delayed");
    const prioritized = await this.sortedSet("prioritized");
    // Version 5 renames `wait` to `paused`. Version 6 does not, and may add to `wait` behind such a list.
    const waiting = [...(await this.list("paused", "waiting")), ...(await this.list("wait", "waiting"))];
    const failed = (await this.sortedSet("failed")).reverse();
    const sightings = [active, parents, delayed, prioritized, waiting, failed].flat();
    const last = new Map(sightings.map((place) => [place.id, place]));
    const inOrder = [active, parents, waiting, prioritized, delayed, failed].flat();
    return inOrder.filter((place) => last.get(place.id) === place);
  }

  /** Each scheduler's id and next run. */
  schedulers(): Promise<[id: string, nextRunAt: number][]> {
    return this.scores("repeat");
  }

  dataBytes(id: string): Promise<number> {
    return this.command("HSTRLEN", this.root + id, "data");
  }

  async job(place: Place): Promise<SourceJob> {
    const key = this.root + place.id;
    const [fields, logs, childKeys] = await Promise.all([
      this.fields(place.id),
      this.command<string[]>("LRANGE", `${key}:logs`, -MAX_LOG_LINES, -1),
      this.command<number>("EXISTS", ...CHILD_KEYS.map((part) => `${key}:${part}`)),
    ]);
    const sharesDeduplicationId = fields.deid !== undefined && (await this.isShared(fields.deid, place));
    return { ...place, fields, logs, hasChildren: childKeys > 0, sharesDeduplicationId };
  }

  /** BullMQ keeps deduplication ids and job ids apart, where Corral has one `key` for both. */
  private async isShared(deduplicationId: string, { id, state }: Place): Promise<boolean> {
    if (state === "failed") return false;
    const [holder, namesakes] = await Promise.all([
      this.command<string | null>("GET", `${this.root}de:${deduplicationId}`),
      this.command<number>("EXISTS", this.root + deduplicationId),
    ]);
    // A whole number is an id that BullMQ gave, which does not become a key.
    return holder !== id || (namesakes > 0 && !/^\d+$/.test(deduplicationId));
  }

  /** The connection's own errors would speak of Corral's state server, which may be another. */
  private async command<Reply>(...words: Parameters<Connection["command"]>): Promise<Reply> {
    try {
      return await this.redis.command<Reply>(...words);
    } catch (error) {
      if (!(error instanceof CorralError)) throw error;
      const detail = error.detail.replace("the state server", "BullMQ's server");
      throw new CorralError(error.code, detail, error.facts, error);
    }
  }

  /** From the right, where the next job stands, so that an add meanwhile shifts nothing. */
  private async list(part: string, state: Place["state"]): Promise<Place[]> {
    const ids: string[] = [];
    for (let end = -1; ids.length === -1 - end; end -= MAX_ITEMS) {
      const page = await this.command<string[]>("LRANGE", this.root + part, end - MAX_ITEMS + 1, end);
      ids.push(...page.reverse());
    }
    // "0:…" is a marker that version 4 left, and no job.
    return ids.filter((id) => !id.startsWith("0:")).map((id) => ({ id, state, score: 0 }));
  }

  private async sortedSet(state: Place["state"]): Promise<Place[]> {
    return (await this.scores(state)).map(([id, score]) => ({ id, state, score }));
  }

  /** A scan misses no member while others leave, as paging by rank would. */
  private async scores(part: string): Promise<[string, number][]> {
    const scores = new Map<string, number>();
    let cursor = "0";
    do {
      const [next, words] = await this.command<[string, string[]]>(
        "ZSCAN",
        this.root + part,
        cursor,
        "COUNT",
        MAX_ITEMS,
      );
      for (const [id, score] of pairs(words)) scores.set(id, Number(score));
      cursor = next;
    } while (cursor !== "0");
    return [...scores].sort(([oneId, one], [otherId, other]) => one - other || (oneId < otherId ? -1 : 1));
  }
}

function* pairs(words: string[]): Generator<[string, string]> {
  for (let index = 0; index < words.length; index += 2)
    yield words.slice(index, index + 2) as [string, string];
}
