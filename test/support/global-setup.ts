import { launchPgBouncer } from "./pgbouncer.js";
import { launchPostgres } from "./postgres-server.js";
import { launchCluster } from "./redis-cluster.js";
import { launchRedis } from "./redis-server.js";

/**
 * Starts the servers that tests share. With TEST_CLUSTER=1, a 3-master Cluster plays both Redis roles.
 * With TEST_PGBOUNCER=1, Postgres is reached through PgBouncer.
 */
export default async function setup(project) {
  const onCluster = process.env.TEST_CLUSTER === "1";
  const [postgres, state, cache] = await Promise.all([
    launchPostgres(),
    onCluster ? launchCluster() : launchRedis(),
    onCluster ? undefined : launchRedis({ "maxmemory-policy": "allkeys-lru", maxmemory: "1gb" }),
  ]);
  const pooler = process.env.TEST_PGBOUNCER === "1" ? await launchPgBouncer(postgres.url) : undefined;
  project.provide("stores", {
    redis: state.url,
    cacheRedis: (cache ?? state).url,
    postgres: (pooler ?? postgres).url,
    directPostgres: postgres.url,
  });
  return async () => {
    await Promise.all([pooler?.remove(), postgres.remove(), state.remove(), cache?.remove()]);
  };
}
