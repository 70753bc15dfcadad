export type {
  StreamReset as NotificationReset,
  SubscribeOptions,
  Subscription,
} from "../redis/stream/index.js";
export type { NotificationFeed, NotificationMessage } from "./history.js";
export { Notifications, type PublishOptions } from "./notifications.js";
export type { NotificationSettings } from "./settings.js";
