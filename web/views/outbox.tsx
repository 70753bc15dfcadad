import { call, path } from "../api/client.js";
import type { FailingEffect, OutboxStatus } from "../api/types.js";
import { ConfirmButton } from "../components/buttons.js";
import { View } from "../components/layout.js";
import { Empty, Loaded } from "../components/states.js";
import { type Column, Table } from "../components/table.js";
import { announce } from "../components/toast.js";
import { Facts, Time } from "../components/values.js";
import { capitalised, formatDuration, formatNumber } from "../format.js";
import { useLoad } from "../hooks/use-load.js";

export function Outbox() {
  const outbox = useLoad<OutboxStatus>("v1/outbox");

  async function discard(id: string) {
    await call("DELETE", path`v1/outbox/effects/${id}`).finally(outbox.reload);
    announce("The effect was given up.");
  }

  const columns: Column<FailingEffect>[] = [
    {
      title: "Effect",
      cell: ({ kind, target }) => (
        <>
          {capitalised(kind)} <small>{target}</small>
        </>
      ),
    },
    { title: "Error", kind: "text", cell: ({ error }) => <span class="failure">{error}</span> },
    { title: "Attempts", kind: "number", cell: ({ attempts }) => formatNumber(attempts) },
    { title: "Committed", cell: ({ createdAt }) => <Time at={createdAt} /> },
    { title: "Next try", cell: ({ nextTryAt }) => <Time at={nextTryAt} /> },
    {
      title: "Actions",
      kind: "buttons",
      cell: ({ id, kind }) => (
        <ConfirmButton
          label="Give up"
          needs={["outbox:write"]}
          question={`Give up this ${kind}?`}
          onConfirm={() => discard(id)}
        >
          It will never be applied, although its transaction was committed. Effects that wait behind it go on.
        </ConfirmButton>
      ),
    },
  ];

  return (
    <View
      title="Outbox"
      about="Jobs, messages, scores and invalidations that are committed in Postgres and have not reached Redis yet."
    >
      <Loaded load={outbox}>
        {({ pending, oldestAgeMs, failingCount, failing }) => (
          <>
            <Facts
              as="tiles"
              of={{
                Pending: formatNumber(pending),
                "Oldest has waited": oldestAgeMs === null ? "–" : formatDuration(oldestAgeMs),
                Failing: formatNumber(failingCount),
              }}
            />
            {failingCount > failing.length && <p class="note">The oldest {failing.length} are listed.</p>}
            {failing.length > 0 ? (
              <Table label="Failing effects" rows={failing} keyOf={({ id }) => id} columns={columns} />
            ) : (
              <Empty title="No effect is failing" />
            )}
          </>
        )}
      </Loaded>
    </View>
  );
}
