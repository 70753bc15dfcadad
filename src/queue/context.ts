import type { ModuleContext } from "../redis/context.js";
import type { NameIndex } from "../redis/name-index.js";
import type { Dues } from "./store/commit.js";
import type { QueueKeys } from "./store/keys.js";

/** What each part of the queue is given. */
export interface QueueContext extends ModuleContext {
  /** The queues that have been used. */
  names: NameIndex;
  /** Every script that writes says when the queue next needs a process. This sets the timers for that. */
  noteDues(keys: QueueKeys, dues: Dues): void;
}
