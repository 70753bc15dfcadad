import type { Role } from "../../redis/failures.js";
import { roleOf } from "../../shop/effects.js";
import { type ErrorListener, hasCode } from "../../support/errors.js";
import { fingerprint } from "../../support/idempotency.js";
import type { Toolkit } from "../../toolkit.js";
import type { Database } from "../database.js";
import { markDelivered, type OutboxRow } from "./table.js";

/** Applies outbox rows to Redis, and records on each which run of the server took it. */
export class Sender {
  private readonly servers: Record<Role, string> = { state: "", cache: "" };
  private readonly underWay = new Set<Promise<void>>();

  constructor(
    private readonly kit: Toolkit,
    private readonly database: Database,
    private readonly onError: ErrorListener,
  ) {}

  /** Asks a role's masters who they are. The answer changes with every restart and failover. */
  async identify(role: Role): Promise<string> {
    const redis = this.kit.connections[role];
    const runs = redis.nodes("master").map(async (node) => {
      const info = await redis.commandOn<string>(node, "INFO", "server", "replication").catch((error) => {
        // Without INFO a restart goes unseen, but rows are still delivered and pruned.
        if (hasCode(error, "REDIS_DENIED", "REDIS_ERROR")) return "";
        throw error;
      });
      return String(info.match(/^(run_id|master_replid):\w+/gm));
    });
    this.servers[role] = fingerprint((await Promise.all(runs)).sort());
    return this.servers[role];
  }

  /** Resolves once a write's invalidations have been tried. What fails here is left to the relay. */
  async sendCommitted(rows: OutboxRow[]): Promise<void> {
    const { applied, recorded } = this.send(rows);
    const done = recorded.catch(this.onError).finally(() => this.underWay.delete(done));
    this.underWay.add(done);
    await Promise.all(applied.filter((_, index) => roleOf((rows[index] as OutboxRow).effect) === "cache"));
  }

  /** Resolves once the rows have been tried, and those that worked are marked. */
  sendClaimed(rows: OutboxRow[]): Promise<void> {
    return this.send(rows).recorded;
  }

  async settled(): Promise<void> {
    await Promise.all(this.underWay);
  }

  private send(rows: OutboxRow[]) {
    // Taken first: a server that takes a row and then restarts must not be recorded under its new name.
    const servers = { ...this.servers };
    const delivered: Record<Role, string[]> = { state: [], cache: [] };
    const failures: unknown[] = [];
    const applied = rows.map((row) =>
      this.apply(row).then(
        () => delivered[roleOf(row.effect)].push(row.id),
        (error) => failures.push(error),
      ),
    );
    const recorded = Promise.all(applied).then(async () => {
      if (failures.length > 0) this.onError(failures[0]);
      await markDelivered(this.database, delivered.cache, servers.cache);
      await markDelivered(this.database, delivered.state, servers.state);
    });
    return { applied, recorded };
  }

  private async apply({ id, effect }: OutboxRow): Promise<unknown> {
    const { cache, leaderboard, queue, notifications } = this.kit;
    const options = { idempotencyKey: id };
    switch (effect.kind) {
      case "invalidation":
        return Promise.all([cache.invalidate(effect.keys), cache.invalidateTag(effect.tags)]);
      case "score":
        return leaderboard(effect.board, { mode: "add" }).submit(effect.member, effect.score, options);
      case "job":
        return queue(effect.queue).add(effect.data, { ...options, maxAttempts: effect.maxAttempts });
      case "notification":
        return notifications.publish(effect.channel, effect.data, options);
    }
  }
}
