import { isIP } from "node:net";
import type { ClusterOptions, NatMap, Redis, RedisOptions } from "ioredis";
import { isCluster } from "../redis/client.js";
import { Connection } from "../redis/connection.js";
import { addressOf } from "../redis/lost-nodes.js";
import type { Argument } from "../redis/script.js";

/** One Redis process of a role. */
export interface Node {
  address: string;
  /** It serves no key now, and could after a failover or a reshard. */
  replica: boolean;
  call<Reply>(name: string, ...args: Argument[]): Promise<Reply>;
}

interface Endpoint {
  host: string;
  port: number;
}

/**
 * Finds a role's nodes, and reaches those that its connection does not. Settings do not replicate,
 * so a replica that was left out would bring its old policy with it at a failover.
 */
export class Topology {
  private readonly opened: Connection[] = [];

  constructor(private readonly redis: Connection) {}

  /** Includes the nodes that are known to be down. Never empty, and never rejects. */
  async nodes(): Promise<Node[]> {
    const { redis } = this;
    await redis.everyMaster().catch(() => undefined);
    if (isCluster(redis.client)) return this.clusterNodes(redis.client.options);
    const { options } = redis.client;
    const lists = await Promise.all([this.attachedReplicas(), this.watchedReplicas(options)]);
    const replicas = new Map(
      lists.flat().map((announced) => [addressOf(announced), translate(announced, options.natMap)]),
    );
    const tls = options.sentinels && !options.enableTLSForSentinelMode ? undefined : options.tls;
    return [
      this.connected(redis.client, false),
      ...[...replicas.values()].map((endpoint) =>
        this.visited(endpoint, true, {
          ...options,
          tls,
          Connector: options.sentinels ? undefined : options.Connector,
        }),
      ),
    ];
  }

  close(): void {
    // Not awaited: closing waits for the first attempt to connect, which a dead node drags out.
    for (const connection of this.opened) void connection.close();
  }

  /** ioredis's own list drops a node that fails, and lacks a replica that has had no write yet. */
  private async clusterNodes({ natMap, redisOptions }: ClusterOptions): Promise<Node[]> {
    const { redis } = this;
    const pool = redis.nodes("all");
    const asked = redis.nodes("master").map(async (client) => ({
      options: client.options,
      table: await redis.commandOn<string>(client, "CLUSTER", "NODES"),
    }));
    const answer = await Promise.any(asked).catch(() => undefined);
    if (!answer) {
      if (pool.length > 0) return pool.map((client) => this.connected(client, !!client.options.readOnly));
      return [{ address: "cluster", replica: false, call: (name, ...args) => redis.command(name, ...args) }];
    }
    return readClusterTable(answer.table, answer.options.host as string).map(({ replica, ...announced }) => {
      const endpoint = translate(announced, natMap);
      const client = pool.find(({ options }) => addressOf(options) === addressOf(endpoint));
      if (client) return this.connected(client, replica);
      return this.visited(endpoint, replica, { ...answer.options, tls: redisOptions?.tls });
    });
  }

  private async attachedReplicas(): Promise<Endpoint[]> {
    const info = await this.redis.command<string>("INFO", "replication").catch(() => "");
    // A backup tool that reads the replication stream is listed too, with port 0.
    return [...info.matchAll(/^slave\d+:ip=([^,]+),port=([1-9]\d*)/gm)].map(([, host = "", port]) => ({
      host,
      port: Number(port),
    }));
  }

  /** A master forgets a replica that is down. The Sentinels remember it. */
  private async watchedReplicas(options: RedisOptions): Promise<Endpoint[]> {
    const { sentinelUsername: username, sentinelPassword: password, sentinelTLS: tls, name = "" } = options;
    const asked = (options.sentinels ?? []).map(({ host, port = 26_379 }) =>
      this.open({ host, port, username, password, tls }).command<string[][]>("SENTINEL", "REPLICAS", name),
    );
    return (await Promise.any(asked).catch(() => [])).map((fields) => ({
      host: fields[fields.indexOf("ip") + 1] as string,
      port: Number(fields[fields.indexOf("port") + 1]),
    }));
  }

  private connected(client: Redis, replica: boolean): Node {
    const { options, stream } = client;
    const master =
      stream?.remoteAddress && addressOf({ host: stream.remoteAddress, port: stream.remotePort });
    return {
      address: options.sentinels ? master || String(options.name) : (options.path ?? addressOf(options)),
      replica,
      call: (name, ...args) => this.redis.commandOn(client, name, ...args),
    };
  }

  private visited(endpoint: Endpoint, replica: boolean, like: RedisOptions): Node {
    const connection = this.open({ ...like, ...endpoint, path: undefined, sentinels: undefined });
    return {
      address: addressOf(endpoint),
      replica,
      call: (name, ...args) => connection.command(name, ...args),
    };
  }

  private open(options: RedisOptions): Connection {
    const connection = new Connection(options, this.redis.role, this.redis.timeoutMs);
    this.opened.push(connection);
    return connection;
  }
}

/** Each line is `id ip:port@bus[,hostname] flags master ping pong epoch link slots…`. */
function readClusterTable(table: string, askedHost: string): (Endpoint & { replica: boolean })[] {
  return table
    .trim()
    .split("\n")
    .map((line) => line.split(" "))
    .filter(([, , flags = ""]) => !/noaddr|handshake/.test(flags))
    .map(([, address = "", ...rest]) => {
      const [, ip, port, hostname] = /^(.*):(\d+)@\d+(?:,([^,]*))?/.exec(address) ?? [];
      const host = (!isIP(askedHost) && hostname) || ip || askedHost;
      return { host, port: Number(port), replica: !/^\d/.test(rest[6] ?? "") };
    })
    .sort((a, b) => Number(a.replica) - Number(b.replica) || addressOf(a).localeCompare(addressOf(b)));
}

function translate(announced: Endpoint, natMap: NatMap | undefined): Endpoint {
  const address = addressOf(announced);
  return (typeof natMap === "function" ? natMap(address) : natMap?.[address]) ?? announced;
}
