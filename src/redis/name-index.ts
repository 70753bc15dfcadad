import { decodeCursor, type Page, type PageOptions, pageSize, toPage } from "../support/page.js";
import type { Connection } from "./connection.js";

/** The names of what exists, in order, so that listing them needs no scan. */
export class NameIndex {
  constructor(
    private readonly redis: Connection,
    private readonly key: string,
  ) {}

  async add(name: string): Promise<void> {
    await this.redis.command("ZADD", this.key, 0, name);
  }

  async remove(name: string): Promise<void> {
    await this.redis.command("ZREM", this.key, name);
  }

  /**
   * Lists a name around the write that creates its thing. The index is in another slot, so it cannot change
   * with it. The name is added before, in case this process dies, and after, in case a delete took it out
   * meanwhile. A name too many is harmless.
   */
  async addAround<Result>(name: string, create: () => Promise<Result>): Promise<Result> {
    await this.add(name);
    const result = await create();
    await this.add(name);
    return result;
  }

  /** Takes out the name of a thing that was just deleted. */
  async removeUnless(name: string, existsAgain: () => Promise<unknown>): Promise<void> {
    await this.remove(name);
    // A deletes the thing; B creates it again and lists it; A's removal then hides B's.
    if (await existsAgain()) await this.add(name);
  }

  async list(options: PageOptions = {}): Promise<Page<string>> {
    const limit = pageSize(options);
    const from = options.cursor === undefined ? "-" : `(${decodeCursor(options.cursor)}`;
    const names = await this.redis.command<string[]>(
      "ZRANGE",
      this.key,
      from,
      "+",
      "BYLEX",
      "LIMIT",
      0,
      limit + 1,
    );
    return toPage(names, limit, (name) => name);
  }
}
