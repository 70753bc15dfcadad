import type { ModuleContext } from "../redis/context.js";
import { checkInteger, checkName, checkOptionNames, SECOND_MS } from "../support/checks.js";
import { withDeadline } from "../support/deadline.js";
import type { Page, PageOptions } from "../support/page.js";
import { Admissions, closed } from "./admissions.js";
import { Listing, type LockStatus } from "./listing.js";
import { Lock, type LockParts } from "./lock.js";
import { type LockOptions, MAX_PERMITS } from "./options.js";
import { RemoteLocks } from "./remote.js";

/** How long `close` waits for aborted work to end. Work that goes on keeps its permit until the lease ends. */
const CLOSE_WAIT_MS = SECOND_MS;

/** All locks of a toolkit. */
export class Locks {
  /** @internal What the routes under `/v1/locks` use. */
  readonly remote: RemoteLocks;
  private readonly parts: LockParts;

  /** @internal */
  constructor(context: ModuleContext) {
    const admissions = new Admissions(context);
    const listing = new Listing(context.redis, admissions.store);
    this.parts = {
      admissions,
      listing,
      leases: new Set(),
      successors: admissions.successors,
      onError: context.onError,
      onRunEnd: () => undefined,
    };
    this.remote = new RemoteLocks(admissions);
  }

  /** The lock of this name. It needs no set-up, and takes no room in Redis while nobody holds it. */
  get(name: string, options: LockOptions = {}): Lock {
    checkOptionNames(options, ["permits"]);
    const { permits = 1 } = options;
    const address = this.parts.admissions.store.addressOf(checkName("name", name));
    return new Lock(this.parts, address, checkInteger("permits", permits, 1, MAX_PERMITS));
  }

  /** The locks that are held, by name, each with its first 10 holders and waiters. */
  async list(options: PageOptions = {}): Promise<Page<LockStatus>> {
    checkOptionNames(options, ["limit", "cursor"]);
    return this.parts.listing.list(options);
  }

  /** @internal Refuses the waiters, aborts every holder's signal, and gives the permits back. */
  async close(): Promise<void> {
    const { admissions, leases } = this.parts;
    const unanswered = admissions.close();
    for (const lease of leases) {
      lease.stop(closed);
      if (!lease.isRenewed) lease.release().catch(() => undefined);
    }
    const runsEnded = new Promise<void>((resolve) => {
      this.parts.onRunEnd = () => leases.size === 0 && resolve();
      this.parts.onRunEnd();
    });
    await withDeadline(Promise.all([runsEnded, unanswered]), CLOSE_WAIT_MS, Error).catch(() => undefined);
  }
}
