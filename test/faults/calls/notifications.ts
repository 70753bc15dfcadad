import { randomUUID } from "node:crypto";
import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

export function library(kit: Toolkit): Call[] {
  const { notifications, followers } = kit;
  const subscribe = async () => (await notifications.subscribe("ann", () => undefined)).close();
  return [
    ["notifications.publish", "state write", () => notifications.publish("bob", {})],
    ["notifications.history", "state read", () => notifications.history("bob")],
    [
      "notifications.markRead",
      "state removal",
      () => notifications.markRead("bob", "1-1", { userId: "ann" }),
    ],
    ["notifications.deleteMessage", "state removal", () => notifications.deleteMessage("bob", "1-1")],
    ["notifications.deleteChannel", "state removal", () => notifications.deleteChannel("cy")],
    ["notifications.subscribe", "state subscription", subscribe],
    ["followers.follow", "state write", () => followers.follow("news", randomUUID())],
    ["followers.list", "state read", () => followers.list("news")],
  ];
}

export function http({ api, get, post }: Clients): Call[] {
  return [
    ["notification", "state write", post("notifications/bob", { data: {} })],
    ["feed", "state read", get("notifications/bob")],
    ["channel deletion", "state removal", () => api.delete("/v1/notifications/cy")],
    ["follow", "state write", () => api.put(`/v1/followers/news/${randomUUID()}`)],
    ["followers", "state read", get("followers/news")],
  ];
}
