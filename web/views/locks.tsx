import { path } from "../api/client.js";
import type { LockClaimant, LockStatus } from "../api/types.js";
import { Form, TextField } from "../components/forms.js";
import { Card, View } from "../components/layout.js";
import { Empty, Loaded } from "../components/states.js";
import { type Column, PagedTable, Table } from "../components/table.js";
import { Time } from "../components/values.js";
import { formatNumber } from "../format.js";
import { useLoad } from "../hooks/use-load.js";
import { usePages } from "../hooks/use-pages.js";
import { go, linkTo } from "../place.js";
import type { ViewProps } from "./props.js";

const LOCK_COLUMNS: Column<LockStatus>[] = [
  { title: "Name", kind: "text", cell: ({ name }) => <a href={linkTo("locks", { name })}>{name}</a> },
  { title: "Oldest holder", cell: ({ holders }) => holders[0]?.owner ?? "–" },
  { title: "It asked", cell: ({ holders }) => <Time at={holders[0]?.requestedAt} /> },
  { title: "Holding", kind: "number", cell: ({ holderCount }) => formatNumber(holderCount) },
  { title: "Waiting", kind: "number", cell: ({ waiterCount }) => formatNumber(waiterCount) },
];

const CLAIMANT_COLUMNS: Column<LockClaimant>[] = [
  { title: "Host and process", kind: "text", cell: ({ owner }) => owner },
  { title: "Asked", cell: ({ requestedAt }) => <Time at={requestedAt} /> },
  { title: "Dropped unless renewed", cell: ({ expiresAt }) => <Time at={expiresAt} /> },
  { title: "Permits", kind: "number", cell: ({ permits }) => formatNumber(permits) },
  { title: "Fence", kind: "number", cell: ({ fence }) => fence },
];

export function Locks({ params: { name } }: ViewProps) {
  return name ? <LockView name={name} /> : <LockList />;
}

function LockList() {
  const locks = usePages<LockStatus>("v1/locks");
  return (
    <View title="Locks" about="The locks that are held now. Choose one to see who holds it and who waits.">
      <Form onSubmit={(values) => go("locks", values)}>
        <TextField label="Lock" name="name" placeholder="invoice-42" required />
        <button type="submit">Look up</button>
      </Form>
      <PagedTable
        label="Locks"
        pages={locks}
        keyOf={({ name }) => name}
        columns={LOCK_COLUMNS}
        empty={<Empty title="No lock is held" />}
      />
    </View>
  );
}

function LockView({ name }: { name: string }) {
  const lock = useLoad<LockStatus>(path`v1/locks/${name}`);
  return (
    <View title={name} back={["Locks", linkTo("locks")]}>
      <Loaded load={lock}>
        {({ holders, holderCount, waiters, waiterCount }) => (
          <>
            <Claimants title="Holders" rows={holders} count={holderCount} none="Nobody holds this lock" />
            <Claimants title="Waiters" rows={waiters} count={waiterCount} none="Nobody waits" />
          </>
        )}
      </Loaded>
    </View>
  );
}

function Claimants({
  title,
  rows,
  count,
  none,
}: {
  title: string;
  rows: LockClaimant[];
  count: number;
  none: string;
}) {
  return (
    <Card title={title} about={count > rows.length && `The first ${rows.length} of ${formatNumber(count)}`}>
      {rows.length > 0 ? (
        <Table label={title} rows={rows} keyOf={({ fence }) => fence} columns={CLAIMANT_COLUMNS} />
      ) : (
        <Empty title={none} />
      )}
    </Card>
  );
}
