export type {
  StreamReset as NotificationReset,
  SubscribeOptions,
  Subscription,
} from "../redis/stream/index.js";
export type { NotificationRead, NotificationSubscribeOptions } from "./changes.js";
export type { HistoryOptions, NotificationFeed, NotificationItem, ReadMarkOptions } from "./inbox.js";
export { type NotificationMessage, Notifications, type PublishOptions } from "./notifications.js";
export type { NotificationSettings } from "./settings.js";
