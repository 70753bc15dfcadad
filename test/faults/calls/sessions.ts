import { SessionStore } from "../../../src/express/session-store.js";
import type { Toolkit } from "../../../src/index.js";
import type { Call, Clients } from "./call.js";

export function library(kit: Toolkit): Call[] {
  const { sessions } = kit;
  const store = new SessionStore({ kit });
  const guest = { cookie: { originalMaxAge: null } };
  return [
    ["store.get", "state read", () => store.get("guest")],
    ["store.set", "state write", () => store.set("visitor", guest)],
    ["store.touch", "state removal", () => store.touch("guest", guest)],
    ["sessions.update", "state write", () => sessions.update("ended", { channels: ["team:7"] })],
    ["sessions.create", "state write", () => sessions.create({ userId: "bob" })],
    ["sessions.list", "state read", () => sessions.list("ann")],
    ["sessions.peek", "state read", () => sessions.peek("ended")],
    ["sessions.destroyAll", "state read", () => sessions.destroyAll("nobody", { except: "this" })],
    ["sessions.destroy", "state removal", () => sessions.destroy(sessions.idOf("ended"))],
  ];
}

export function http({ user, get, post }: Clients): Call[] {
  return [
    ["login", "state write", post("sessions", { userId: "bob" })],
    ["sessions", "state read", get("sessions?userId=ann")],
    ["own session", "state removal", () => user.get("/v1/session")],
  ];
}
