import { AsyncResource } from "node:async_hooks";
import { invalidInput } from "../support/errors.js";
import type { Loads, Ticket } from "./loads.js";
import type { CacheOptions, CacheReadOptions } from "./options.js";

/** Gives the values of `keys`: a list in their order, or a Map in which a missing key is "not found". */
export type CacheManyLoader<Value> = (
  keys: string[],
  context: { signal: AbortSignal },
) => Promise<readonly Value[] | Map<string, Value>> | readonly Value[] | Map<string, Value>;

/** The options of `getOrLoadMany` that do not depend on the type of the values. */
export interface CacheManyOptions extends Omit<CacheOptions, "tags"> {
  /** The tags of every key, or a function that gives each key's own. */
  tags?: readonly string[] | ((key: string) => readonly string[]);
}

/** What `getOrLoadMany` takes: `CacheManyOptions`, and those that depend on the type of the values. */
export type CacheManyReadOptions<Value> = Omit<CacheReadOptions<Value>, "tags"> &
  Pick<CacheManyOptions, "tags">;

interface Wanted {
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/**
 * Gathers the loads of one `getOrLoadMany` into one call of its loader, made once every key is a hit,
 * needs loading, or waits for another's load. Waiting for those too would deadlock two overlapping calls.
 */
export class LoadBatch {
  readonly ticket: Ticket;
  private readonly undecided: Set<string>;
  private wanted = new Map<string, Wanted>();
  private isScheduled = false;
  private readonly caller = new AsyncResource("CorralCacheRead");

  constructor(
    keys: Iterable<string>,
    private readonly loader: CacheManyLoader<unknown>,
    private readonly loads: Loads,
    private readonly timeoutMs: number,
  ) {
    this.undecided = new Set(keys);
    this.ticket = loads.ticket();
  }

  load(key: string): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.wanted.set(key, { resolve, reject });
      this.decided(key);
    });
  }

  decided(key: string): void {
    this.undecided.delete(key);
    if (this.undecided.size > 0 || this.wanted.size === 0 || this.isScheduled) return;
    this.isScheduled = true;
    // Keys that come later, by a takeover or a refresh, are gathered by the tick.
    setImmediate(() => void this.caller.runInAsyncScope(() => this.callLoader()));
  }

  private async callLoader(): Promise<void> {
    const { wanted } = this;
    this.wanted = new Map();
    this.isScheduled = false;
    try {
      const leave = await this.loads.enter(this.ticket);
      const attributes = { "corral.cache.key_count": wanted.size };
      const values = await this.loads
        .run((context) => this.loader([...wanted.keys()], context), this.timeoutMs, attributes)
        .finally(leave);
      if (!(values instanceof Map) && !(Array.isArray(values) && values.length === wanted.size)) {
        throw invalidInput("loader", "must give a Map, or a list with one value for each key");
      }
      // Keyed by a row's numeric id, it would have every key cached as "not found".
      if (values instanceof Map && values.size > 0 && typeof values.keys().next().value !== "string") {
        throw invalidInput("loader", "must give a Map whose keys are the strings that it was given");
      }
      [...wanted].forEach(([key, { resolve }], index) => {
        resolve(values instanceof Map ? values.get(key) : values[index]);
      });
    } catch (error) {
      for (const { reject } of wanted.values()) reject(error);
    }
  }
}
