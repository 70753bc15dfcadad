import { isIP } from "node:net";
import { checkServerIdentity } from "node:tls";
import type { Cluster, Redis, RedisOptions } from "ioredis";

type TlsOptions = NonNullable<RedisOptions["tls"]>;

/**
 * Node leaves the server's name out of a TLS handshake unless told, and some hosted servers are found
 * by it. A node that is announced by IP address is asked for under `seedName`, the name that the caller
 * gave, and its certificate may list either.
 */
export function withServerName(tls: TlsOptions, host = "localhost", seedName?: string): TlsOptions {
  // ioredis also takes the name of a profile here.
  if (typeof tls === "string" || tls.servername !== undefined) return tls;
  if (!isIP(host)) return { ...tls, servername: host };
  if (!seedName) return tls;
  const check = tls.checkServerIdentity ?? checkServerIdentity;
  return {
    ...tls,
    servername: seedName,
    checkServerIdentity: (_, certificate) => check(host, certificate) && check(seedName, certificate),
  };
}

/** ioredis has one set of TLS options for all nodes, so each node gets its name as it joins the pool. */
export function nameClusterNodes(cluster: Cluster): void {
  let seedName: string | undefined;
  cluster.on("+node", ({ options }: Redis) => {
    if (options.host && !isIP(options.host)) seedName ??= options.host;
    if (options.tls) options.tls = withServerName(options.tls, options.host, seedName);
  });
}
