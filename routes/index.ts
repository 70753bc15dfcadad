export * from "../src/express/cache-response.js";
export * from "../src/express/concurrency-limit.js";
export * from "../src/express/rate-limit.js";
export * from "../src/express/session-store.js";
export { type AppOptions, createApp } from "./app.js";
export type { Authenticate, AuthenticatedUser } from "./http/identity.js";
