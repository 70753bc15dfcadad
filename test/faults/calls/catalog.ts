import { randomUUID } from "node:crypto";
import type { Call, Clients } from "./call.js";

export function http({ api, guest, user }: Clients): Call[] {
  return [
    ["cached page", "cache or database", () => guest.get("/v1/products?category=flour")],
    ["cached page, signed in", "cache or database", () => user.get("/v1/products?category=flour")],
    ["uncached page", "database", () => guest.get(`/v1/products?tag=${randomUUID()}`)],
    ["product write", "database", () => api.put("/v1/products/SALT").send({ name: randomUUID(), price: 1 })],
  ];
}
