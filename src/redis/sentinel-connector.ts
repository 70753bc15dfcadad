import { isIP } from "node:net";
import { type Redis, type RedisOptions, SentinelConnector } from "ioredis";
import { withServerName } from "./server-names.js";

/** The two steps of ioredis's connector that know which host comes next. It has no public hook for either. */
interface SentinelSteps {
  connectToSentinel(endpoint: { host?: string }, options?: RedisOptions): Redis;
  resolve(...args: unknown[]): Promise<{ address: { host: string } } | null>;
}

/**
 * Gives each Sentinel, and the master that they name, its own TLS server name. It also passes on why a
 * Sentinel could not be reached, as `socketError`, which ioredis reports only as a closed connection.
 */
export class NamingSentinelConnector extends SentinelConnector {
  constructor(options: unknown) {
    super(options as RedisOptions);
    const { tls, sentinelTLS, sentinels = [], enableTLSForSentinelMode } = options as RedisOptions;
    const seedName = sentinels.find(({ host }) => host && !isIP(host))?.host;
    const steps = this as unknown as SentinelSteps;
    const { connectToSentinel, resolve } = steps;
    steps.connectToSentinel = (endpoint, more) => {
      const named = sentinelTLS && withServerName(sentinelTLS, endpoint.host, seedName);
      const sentinel = connectToSentinel.call(this, endpoint, { tls: named, ...more });
      return sentinel.on("error", (error) => this.emitter?.emit("socketError", error));
    };
    steps.resolve = async (...args) => {
      const master = await resolve.apply(this, args);
      if (!master || !tls || !enableTLSForSentinelMode) return master;
      const named = withServerName(tls, master.address.host, seedName);
      return { ...master, address: { ...master.address, ...(typeof named === "object" && named) } };
    };
  }
}
