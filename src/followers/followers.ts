import type { ModuleContext } from "../redis/context.js";
import { checkName, warnOfUnknownOptions } from "../support/checks.js";
import {
  decodeCursor,
  encodeCursor,
  type Page,
  type PageOptions,
  pageSize,
  toPage,
} from "../support/page.js";
import { topicKeys } from "./keys.js";
import * as scripts from "./scripts.js";

/** An intersection looks at this many followers a step, and at most so many steps a page. */
const STEP_SIZE = 1_000;
const MAX_STEPS = 20;

/** One follower of a topic. */
export interface Follower {
  /** As it was given to `follow`. */
  userId: string;
}

/** Which followers to list. */
export interface FollowerListOptions extends PageOptions {
  /** Lists only those who follow this topic too. Such a page can be short, or empty, before the end. */
  alsoFollowing?: string;
}

/** Who follows what. A topic is any name, and has no followers until one is added. */
export class Followers {
  /** @internal */
  constructor(private readonly context: ModuleContext) {}

  /** Resolves to false if the user already followed the topic. */
  async follow(topic: string, userId: string): Promise<boolean> {
    const { redis } = this.context;
    return (await redis.runBatched(scripts.follow, this.keys(topic), [checkName("userId", userId)])) === 1;
  }

  /** Resolves to false if the user did not follow the topic. */
  async unfollow(topic: string, userId: string): Promise<boolean> {
    const { redis } = this.context;
    return (await redis.runBatched(scripts.unfollow, this.keys(topic), [checkName("userId", userId)])) === 1;
  }

  /** Whether the user follows the topic now. */
  async isFollowing(topic: string, userId: string): Promise<boolean> {
    const [members] = this.keys(topic);
    return (await this.context.redis.command("SISMEMBER", members, checkName("userId", userId))) === 1;
  }

  /** How many users follow the topic. */
  async count(topic: string): Promise<number> {
    const [members] = this.keys(topic);
    return this.context.redis.command("SCARD", members);
  }

  /** In order of user id. Whoever follows from the first page to the last is listed exactly once. */
  async list(topic: string, options: FollowerListOptions = {}): Promise<Page<Follower>> {
    warnOfUnknownOptions("followers.list", options, ["limit", "cursor", "alsoFollowing"]);
    const { cursor, alsoFollowing } = options;
    const limit = pageSize(options);
    const after = cursor === undefined ? undefined : decodeCursor(cursor);
    const { items, next } =
      alsoFollowing === undefined
        ? toPage(await this.range(topic, after, limit + 1), limit, String)
        : await this.inCommon(topic, checkName("alsoFollowing", alsoFollowing), after, limit);
    return { items: items.map((userId) => ({ userId })), next };
  }

  /** Not SINTER, which does unbounded work and needs both topics in one Cluster slot. */
  private async inCommon(one: string, other: string, after: string | undefined, limit: number) {
    const [oneCount, otherCount] = await Promise.all([this.count(one), this.count(other)]);
    const [smaller, larger] = oneCount <= otherCount ? [one, other] : [other, one];
    const [members] = this.keys(larger);
    const common: string[] = [];
    let place = after;
    for (let step = 0; step < MAX_STEPS; step++) {
      const userIds = await this.range(smaller, place, STEP_SIZE);
      if (userIds.length > 0) {
        const follows = await this.context.redis.command<number[]>("SMISMEMBER", members, ...userIds);
        common.push(...userIds.filter((_, index) => follows[index] === 1));
      }
      if (common.length > limit || userIds.length < STEP_SIZE) return toPage(common, limit, String);
      place = userIds.at(-1);
    }
    return { items: common, next: encodeCursor(place as string) };
  }

  private range(topic: string, after: string | undefined, count: number): Promise<string[]> {
    const [, order] = this.keys(topic);
    const from = after === undefined ? "-" : `(${after}`;
    return this.context.redis.command("ZRANGE", order, from, "+", "BYLEX", "LIMIT", 0, count);
  }

  private keys(topic: string) {
    return topicKeys(this.context, checkName("topic", topic));
  }
}
