import type { FunctionComponent } from "preact";
import type { IconName } from "./components/icon.js";
import { ApiKeys } from "./views/api-keys.js";
import { Catalog } from "./views/catalog/index.js";
import { EvictionView } from "./views/eviction/index.js";
import { Import } from "./views/import/index.js";
import { Leaderboards } from "./views/leaderboards/index.js";
import { Limiters } from "./views/limiters/index.js";
import { Locks } from "./views/locks.js";
import { Notifications } from "./views/notifications.js";
import { Orders } from "./views/orders/index.js";
import { Outbox } from "./views/outbox.js";
import { Overview } from "./views/overview.js";
import type { ViewProps } from "./views/props.js";
import { Queues } from "./views/queues/index.js";
import { Sessions } from "./views/sessions.js";

export interface Destination {
  /** In the address, after `#/`. */
  view: IconName;
  title: string;
  Component: FunctionComponent<ViewProps>;
  needsShop?: boolean;
}

export const HOME: Destination = { view: "overview", title: "Overview", Component: Overview };

export const DESTINATIONS: Destination[] = [
  HOME,
  { view: "catalog", title: "Catalog", Component: Catalog, needsShop: true },
  { view: "import", title: "Import", Component: Import, needsShop: true },
  { view: "orders", title: "Orders", Component: Orders, needsShop: true },
  { view: "outbox", title: "Outbox", Component: Outbox, needsShop: true },
  { view: "leaderboards", title: "Leaderboards", Component: Leaderboards },
  { view: "queues", title: "Queues", Component: Queues },
  { view: "locks", title: "Locks", Component: Locks },
  { view: "sessions", title: "Sessions", Component: Sessions },
  { view: "limiters", title: "Limiters", Component: Limiters },
  { view: "notifications", title: "Notifications", Component: Notifications },
  { view: "eviction", title: "Eviction", Component: EvictionView },
  { view: "keys", title: "API keys", Component: ApiKeys },
];
