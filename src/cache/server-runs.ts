import { createHash, randomBytes } from "node:crypto";
import type { Redis } from "ioredis";
import type { Connection } from "../redis/connection.js";
import { notConnected } from "../redis/failures.js";
import { hasCode } from "../support/errors.js";
import { ID_LENGTH } from "./scripts.js";

/** Starts a version that names its run. It is no character of base64url, in which the others are written. */
const STAMPED = ".";
const STAMP_LENGTH = 6;
/** A server can be demoted, or replaced behind a proxy, while its socket stays open. */
const ASK_AGAIN_MS = 1_000;

/** The time that one server has been the primary, in which it has forgotten no invalidation. */
export class ServerRun {
  constructor(
    /** What its versions start with. Empty for a server that does not answer `INFO`. */
    readonly stamp: string,
    private readonly followsAnother: boolean,
  ) {}

  /** Version 0.1 stamps nothing. Its entries are believed until this process has seen a run end. */
  made(version: string): boolean {
    return version.startsWith(this.stamp) || !(this.followsAnother || version.startsWith(STAMPED));
  }
}

interface Inquiry {
  stamp: Promise<string>;
  validUntil: number;
}

/**
 * A replica that takes over, or a server that restarts from a file, may hold entries whose invalidation it
 * missed. So a version names the run in which its load began, and counts in no other.
 */
export class ServerRuns {
  /** By socket, since a new one may lead to another server. */
  private readonly inquiries = new WeakMap<object, Inquiry>();
  private readonly lastByShard = new Map<string, ServerRun>();

  constructor(private readonly redis: Connection) {}

  /** A lease, which becomes the version of what is loaded under it. An outdated stamp only costs a reload. */
  newLease(shard: string): string {
    const stamp = this.lastByShard.get(shard)?.stamp ?? STAMPED;
    return (stamp + randomBytes(ID_LENGTH).toString("base64url")).slice(0, ID_LENGTH);
  }

  /** The reply to a call on the shard, and the run of the server that gave it. */
  async attribute<Reply>(shard: string, call: Promise<Reply>): Promise<[Reply, ServerRun]> {
    // An inquiry that is due travels with the call, and so adds no round trip.
    this.inquire(shard);
    const reply = await call;
    const inquiry = this.inquire(shard);
    if (!inquiry) throw notConnected(this.redis.role, undefined);
    const stamp = await inquiry.stamp;
    let run = this.lastByShard.get(shard);
    if (run?.stamp !== stamp) {
      run = new ServerRun(stamp, run !== undefined);
      this.lastByShard.set(shard, run);
    }
    return [reply, run];
  }

  private inquire(shard: string): Inquiry | undefined {
    const node = this.redis.nodeOf(shard);
    if (node?.status !== "ready") return undefined;
    const now = performance.now();
    const last = this.inquiries.get(node.stream);
    if (last && now < last.validUntil) return last;

    const inquiry = { stamp: this.stampOf(node), validUntil: Number.POSITIVE_INFINITY };
    this.inquiries.set(node.stream, inquiry);
    inquiry.stamp.then(
      (stamp) => {
        // Each refusal is a line in the server's ACL log, so a socket that was refused does not ask again.
        if (stamp) inquiry.validUntil = performance.now() + ASK_AGAIN_MS;
      },
      () => {
        inquiry.validUntil = 0;
      },
    );
    return inquiry;
  }

  /** `run_id` changes with a restart, and `master_replid` also when a former primary is promoted again. */
  private async stampOf(node: Redis): Promise<string> {
    const info = await this.redis.commandOn<string>(node, "INFO", "server", "replication").catch((error) => {
      if (hasCode(error, "REDIS_DENIED", "REDIS_ERROR")) return "";
      throw error;
    });
    const ids = info.match(/^(run_id|master_replid):\w+/gm);
    if (!ids) return "";
    return (STAMPED + createHash("sha256").update(ids.join()).digest("base64url")).slice(0, STAMP_LENGTH);
  }
}
