export type { LockHold, LockLease } from "./lease.js";
export type { LockClaimant, LockStatus } from "./listing.js";
export { Lock } from "./lock.js";
export { Locks } from "./locks.js";
export type { LockAcquireOptions, LockOptions, LockTryOptions } from "./options.js";
