import type { Lease, LockHold, LockLease } from "./lease.js";

/**
 * What a holder is handed. Its fields are its own, so `{ ...hold }` keeps the signal, and a logger finds no
 * way from it to the connection's settings.
 */
export class Hold implements LockHold {
  /** A signal is made only when it is read. One getter serves all holds, as one for each is several times slower. */
  static readonly #signal = {
    enumerable: true,
    get(this: Hold): AbortSignal {
      return this.#lease.signal;
    },
  };

  readonly fence: number;
  declare readonly signal: AbortSignal;
  readonly #lease: Lease;

  constructor(lease: Lease) {
    this.#lease = lease;
    this.fence = lease.fence;
    Object.defineProperty(this, "signal", Hold.#signal);
  }
}

/** A hold that its holder extends and releases. */
export function handOver(lease: Lease): LockLease {
  return Object.assign(new Hold(lease), { release: lease.release, extend: lease.extend });
}
