import { randomUUID } from "node:crypto";
import type { Call, Clients } from "./call.js";

export function http({ api, guest, user }: Clients): Call[] {
  return [
    ["cached page", "cache or database", () => guest.get("/v1/products?category=flour")],
    ["cached page, signed in", "cache or database", () => user.get("/v1/products?category=flour")],
    ["uncached page", "database", () => guest.get(`/v1/products?tag=${randomUUID()}`)],
    ["search", "database", () => guest.get(`/v1/products?sort=price&q=${randomUUID()}`)],
    ["basket", "database", () => guest.get(`/v1/products?sku=SALT&sku=${randomUUID()}`)],
    [
      "import",
      "database",
      () => api.post("/v1/products/import").type("text/csv").send("sku,name,price\nOAT,Oats,1"),
    ],
    ["product write", "database", () => api.put("/v1/products/SALT").send({ name: randomUUID(), price: 1 })],
  ];
}
