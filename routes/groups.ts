import type { RouteGroup } from "./http/openapi.js";
import { areaOf, permissionsOf, takesKey } from "./http/route.js";
import { pageRoutes } from "./pages.js";
import { serviceRoutes } from "./service.js";
import { apiKeyRoutes } from "./v1/api-keys.js";
import { cacheRoutes } from "./v1/cache.js";
import { evictionRoutes } from "./v1/eviction.js";
import { followerRoutes } from "./v1/followers.js";
import { leaderboardRoutes } from "./v1/leaderboards/index.js";
import { limiterRoutes } from "./v1/limiters/index.js";
import { lockRoutes } from "./v1/locks.js";
import { notificationRoutes } from "./v1/notifications/index.js";
import { orderRoutes } from "./v1/orders.js";
import { outboxRoutes } from "./v1/outbox.js";
import { productFileRoutes } from "./v1/product-files.js";
import { productRoutes } from "./v1/products.js";
import { queueRoutes } from "./v1/queues/index.js";
import { sessionRoutes } from "./v1/sessions.js";

/** Every route, in the order of the API document. */
export const routeGroups: RouteGroup[] = [
  {
    name: "Catalog",
    description: "Products in Postgres, behind the cache",
    routes: [...productFileRoutes, ...productRoutes],
    needsShop: true,
  },
  {
    name: "Orders",
    description: "Orders, each with its effects exactly once",
    routes: orderRoutes,
    needsShop: true,
  },
  {
    name: "Outbox",
    description: "Effects that are committed in Postgres and have not reached Redis yet",
    routes: outboxRoutes,
    needsShop: true,
  },
  { name: "Cache", description: "Stampede protection for clients in any language", routes: cacheRoutes },
  { name: "Locks", description: "Fair locks and semaphores, with fences", routes: lockRoutes },
  { name: "Leaderboards", description: "Exact scores and ranks on sorted sets", routes: leaderboardRoutes },
  { name: "Sessions", description: "Sessions as hashes with a TTL", routes: sessionRoutes },
  { name: "Limiters", description: "Rate limits shared by every instance", routes: limiterRoutes },
  { name: "Queues", description: "Jobs with leases, retries and schedules", routes: queueRoutes },
  { name: "Notifications", description: "Live messages that resume", routes: notificationRoutes },
  { name: "Followers", description: "Who follows a topic", routes: followerRoutes },
  { name: "Eviction", description: "Each Redis server's policy and memory", routes: evictionRoutes },
  { name: "API keys", description: "Keys with scopes, made and revoked at run time", routes: apiKeyRoutes },
  {
    name: "Service",
    description: "Health, metrics and this document",
    routes: [...serviceRoutes, ...pageRoutes],
  },
];

/** What a scope can grant, such as `queues:write`. */
export const PERMISSIONS: ReadonlySet<string> = new Set(
  routeGroups
    .flatMap(({ routes }) => routes.filter((route) => takesKey(route) && route.access !== "anyKey"))
    .flatMap((route) => [`${areaOf(route)}:read`, `${areaOf(route)}:write`, ...permissionsOf(route)]),
);
