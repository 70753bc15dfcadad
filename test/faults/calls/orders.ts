import type { Call, Clients } from "./call.js";

export const ORDER = { userId: "ann", items: [{ sku: "RYE", quantity: 1 }] };

export function http({ api, get, post }: Clients): Call[] {
  const placeAnd = (action: string) => async () => {
    const placed = await api.post("/v1/orders").send(ORDER);
    return placed.ok ? api.post(`/v1/orders/${placed.body.id}/${action}`) : placed;
  };
  return [
    ["order", "database", post("orders", ORDER)],
    ["order, fulfilled", "database", placeAnd("fulfil")],
    ["order, cancelled", "database", placeAnd("cancel")],
    ["order list", "database", get("orders?status=placed&limit=1")],
    ["outbox status", "database", get("outbox")],
  ];
}
