import type { Order } from "../../api/types.js";
import { type Choice, Form, SelectField, TextField } from "../../components/forms.js";
import { View } from "../../components/layout.js";
import { Empty } from "../../components/states.js";
import { type Column, PagedTable } from "../../components/table.js";
import { Time } from "../../components/values.js";
import { usePages } from "../../hooks/use-pages.js";
import { go, linkHere, linkTo } from "../../place.js";
import type { ViewProps } from "../props.js";
import { OrderStatus, OrderView } from "./order.js";

const STATUSES: Choice[] = [
  ["", "Any"],
  ["placed", "Placed"],
  ["fulfilled", "Fulfilled"],
  ["cancelled", "Cancelled"],
];

const COLUMNS: Column<Order>[] = [
  { title: "Order", kind: "text", cell: ({ id }) => <a href={linkHere({ id })}>{id}</a> },
  { title: "Status", cell: ({ status }) => <OrderStatus status={status} /> },
  { title: "User", cell: ({ userId }) => <a href={linkTo("orders", { userId })}>{userId}</a> },
  { title: "Reference", cell: ({ reference }) => reference ?? "–" },
  { title: "Placed", cell: ({ createdAt }) => <Time at={createdAt} /> },
  { title: "Total", kind: "number", cell: ({ total }) => total },
];

export function Orders({ params }: ViewProps) {
  return params.id ? <OrderView key={params.id} id={params.id} /> : <OrderList params={params} />;
}

function OrderList({ params: { userId, status, since, until } }: Pick<ViewProps, "params">) {
  const filters = { userId, status, since, until };
  const orders = usePages<Order>("v1/orders", filters);
  const isFiltered = Object.values(filters).some(Boolean);
  return (
    <View title="Orders" about="Newest first. Choose one to fulfil or cancel it.">
      <Form onSubmit={(values) => go("orders", values)}>
        <TextField label="Order id" name="id" placeholder="Any" />
        <TextField label="User id" name="userId" initial={userId} placeholder="Anyone" />
        <SelectField label="Status" name="status" initial={status} choices={STATUSES} />
        <TextField label="From (UTC)" name="since" type="date" initial={since} />
        <TextField label="Before (UTC)" name="until" type="date" initial={until} />
        <button type="submit">Filter</button>
        {isFiltered && <a href={linkTo("orders")}>Show all</a>}
      </Form>
      <PagedTable
        label="Orders"
        pages={orders}
        keyOf={({ id }) => id}
        columns={COLUMNS}
        empty={<Empty title={isFiltered ? "No order matches" : "No orders yet"} />}
      />
    </View>
  );
}
