import type { ClusterNode, ClusterOptions, RedisOptions } from "ioredis";
import { CorralError } from "../support/errors.js";
import { warnOnce } from "../support/warnings.js";

/** A Cluster, by its seed nodes and ioredis's Cluster options. */
export interface ClusterAddress extends ClusterOptions {
  /** Any of its nodes. The rest are found through them. */
  nodes: ClusterNode[];
}

type ServerOptions = Pick<RedisOptions, "username" | "password" | "family" | "connectionName"> & {
  tls: object | undefined;
};

const URL_FORM = /^(rediss?)(?:\+(unix|sentinel|cluster))?:\/\/(?:([^/?]*)@)?([^/?]*)([^?]*)(?:\?(.*))?$/;
const HOST_FORM = /^(?:\[(.+)\]|([^:[\]]+))(?::(\d{1,5}))?$/;

/** Reads a Redis URL. `new URL` cannot, as the Sentinel and Cluster forms list several hosts. */
export function parseRedisUrl(url: string): RedisOptions | ClusterAddress {
  const [, scheme, form, login = "", hosts = "", path = "", query] = URL_FORM.exec(url) ?? [];
  if (!scheme)
    throw badUrl("must start with redis://, rediss://, or either with +unix, +sentinel or +cluster");
  const settings = new UrlSettings(query);
  const server = serverOptions(scheme, login, settings);
  const address = addressIn(form, hosts, path, server, settings);
  settings.warnOfUnused();
  return address;
}

/** The settings after a URL's `?`. It knows which of them were used, so that none is dropped in silence. */
class UrlSettings {
  private readonly unused: URLSearchParams;

  constructor(query: string | undefined) {
    this.unused = new URLSearchParams(query);
  }

  /** A value that does not have the `form` stays unused. */
  take(name: string, form = /^/): string | undefined {
    const value = this.unused.get(name);
    if (value === null || !form.test(value)) return undefined;
    this.unused.delete(name);
    return value;
  }

  warnOfUnused(): void {
    for (const name of this.unused.keys()) {
      // What follows a stray ? in a password is no setting's name, and must not be printed.
      const setting = /^[\w.-]{1,40}$/.test(name) ? `the setting "${name}"` : "a setting";
      warnOnce(
        "IGNORED_URL_SETTING",
        `Corral ignores ${setting} in the Redis URL: it is unknown, has a bad value, or is overruled by the rest ` +
          "of the URL. A URL takes username, password, db, tls, family and connectionName. For more, pass ioredis options.",
      );
    }
  }
}

function serverOptions(scheme: string, login: string, settings: UrlSettings): ServerOptions {
  const [username, ...password] = login.split(":").map(decode);
  const asksForTls = ["tls", "ssl"].filter((name) => settings.take(name, /^(true|1|yes)$/i)).length > 0;
  const hasTls = scheme === "rediss" || asksForTls;
  if (!hasTls) for (const name of ["tls", "ssl"]) settings.take(name, /^(false|0|no)$/i);
  const family = settings.take("family", /^[046]$/);
  const connectionName = settings.take("connectionName");
  return {
    username: username || settings.take("username"),
    password: password.join(":") || settings.take("password"),
    tls: hasTls ? {} : undefined,
    ...(family && { family: Number(family) }),
    ...(connectionName && { connectionName }),
  };
}

function addressIn(
  form: string | undefined,
  hosts: string,
  path: string,
  server: ServerOptions,
  settings: UrlSettings,
): RedisOptions | ClusterAddress {
  const segments = path.split("/").slice(1).map(decode);
  if (form === "unix") return { ...server, path: decode(path), db: database(settings.take("db")) };
  const nodes = hosts.split(",").map((host) => parseHost(host, form === "sentinel" ? 26379 : 6379));
  const db = () => database(segments[0] || settings.take("db"));
  if (form === "cluster") {
    if (db() !== 0) throw badUrl("names a database, and Corral uses only 0 on a Cluster. Use a key prefix");
    return { nodes, redisOptions: server };
  }
  if (form === "sentinel") {
    if (!segments[0]) throw badUrl("must name the master, as in redis+sentinel://host:26379/mymaster");
    return {
      ...server,
      sentinels: nodes,
      name: segments[0],
      // Not from `?db=`: such URLs have always meant database 0, and their data is there.
      db: database(segments[1]),
      sentinelUsername: settings.take("sentinelUsername"),
      sentinelPassword: settings.take("sentinelPassword"),
      enableTLSForSentinelMode: server.tls !== undefined,
      sentinelTLS: server.tls,
    };
  }
  if (nodes.length > 1) throw badUrl("lists several hosts, so it needs +sentinel or +cluster in its scheme");
  return { ...server, ...nodes[0], db: db() };
}

function parseHost(text: string, defaultPort: number): { host: string; port: number } {
  const [, ipv6, name, port = defaultPort] = HOST_FORM.exec(text) ?? [];
  const host = ipv6 ?? name;
  if (!host || Number(port) > 65_535) {
    throw badUrl("has a bad host or port (percent-encode any / or ? in a password)");
  }
  return { host, port: Number(port) };
}

function database(text: string | undefined): number {
  if (text && !/^\d+$/.test(text)) throw badUrl("has a database that is not a number");
  return Number(text ?? 0);
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw badUrl("has a stray %, which is written %25");
  }
}

/** Never quotes the URL, which may hold a password. */
function badUrl(reason: string): CorralError {
  return new CorralError("INVALID_SETTING", `the Redis URL ${reason}.`);
}
