import type { Call, Clients } from "./call.js";

export const ORDER = { userId: "ann", items: [{ sku: "RYE", quantity: 1 }] };

export function http({ post }: Clients): Call[] {
  return [["order", "database", post("orders", ORDER)]];
}
