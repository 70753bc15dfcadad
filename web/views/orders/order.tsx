import { call, path } from "../../api/client.js";
import type { Order } from "../../api/types.js";
import { ConfirmButton } from "../../components/buttons.js";
import { Card, View } from "../../components/layout.js";
import { Loaded } from "../../components/states.js";
import { type Column, Table } from "../../components/table.js";
import { announce } from "../../components/toast.js";
import { Facts, Json, Status, Time } from "../../components/values.js";
import { capitalised, formatNumber } from "../../format.js";
import { useLoad } from "../../hooks/use-load.js";
import { linkHere, linkTo } from "../../place.js";

const TONES = { placed: "warn", fulfilled: "good", cancelled: "bad" } as const;

const COLUMNS: Column<Order["items"][number]>[] = [
  { title: "SKU", cell: ({ sku }) => <a href={linkTo("catalog", { sku })}>{sku}</a> },
  { title: "Name", kind: "text", cell: ({ name }) => name },
  { title: "Quantity", kind: "number", cell: ({ quantity }) => formatNumber(quantity) },
  { title: "Price", kind: "number", cell: ({ price }) => price },
];

export function OrderStatus({ status }: Pick<Order, "status">) {
  return <Status tone={TONES[status]}>{capitalised(status)}</Status>;
}

export function OrderView({ id }: { id: string }) {
  const target = path`v1/orders/${id}`;
  const load = useLoad<Order>(target);

  async function settle(verb: "fulfil" | "cancel") {
    const { status } = await call<Order>("POST", `${target}/${verb}`).finally(load.reload);
    announce(`The order is ${status}.`);
  }

  const actions = load.data?.status === "placed" && (
    <>
      <ConfirmButton
        look="primary"
        label="Fulfil"
        needs={["orders:write", id]}
        question="Mark this order as fulfilled?"
        onConfirm={() => settle("fulfil")}
      >
        It can then no longer be cancelled.
      </ConfirmButton>
      <ConfirmButton
        label="Cancel order"
        needs={["orders:write", id]}
        question="Cancel this order?"
        onConfirm={() => settle("cancel")}
      >
        Its stock is returned, its fulfilment job is cancelled, and the user is told. This cannot be undone.
      </ConfirmButton>
    </>
  );

  return (
    <View title={`Order ${id}`} back={["Orders", linkHere({ id: undefined })]} actions={actions}>
      <Loaded load={load}>
        {(order) => (
          <>
            <Card title="Details">
              <Facts
                of={{
                  Status: <OrderStatus status={order.status} />,
                  User: <a href={linkTo("orders", { userId: order.userId })}>{order.userId}</a>,
                  Total: order.total,
                  Reference: order.reference,
                  Placed: <Time at={order.createdAt} />,
                  Fulfilled: order.fulfilledAt && <Time at={order.fulfilledAt} />,
                  Cancelled: order.cancelledAt && <Time at={order.cancelledAt} />,
                  Metadata: order.metadata && <Json value={order.metadata} />,
                }}
              />
            </Card>
            <Table label="Items" rows={order.items} keyOf={(_, index) => index} columns={COLUMNS} />
          </>
        )}
      </Loaded>
    </View>
  );
}
