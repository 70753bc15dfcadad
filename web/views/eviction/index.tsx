import type { EvictionStatus } from "../../api/types.js";
import { IfAllowed } from "../../components/buttons.js";
import { Card, View } from "../../components/layout.js";
import { Loaded } from "../../components/states.js";
import { Facts } from "../../components/values.js";
import { capitalised, formatBytes, formatNumber } from "../../format.js";
import type { ViewProps } from "../props.js";
import { EvictionForm, type Server } from "./form.js";

const TWO_SERVERS: Server[] = [
  {
    role: "state",
    name: "state server",
    holds: "Sessions, jobs, boards and limits. What it evicts is lost.",
  },
  { role: "cache", name: "cache server", holds: "Cached values. What it evicts is loaded again." },
];
const ONE_SERVER: Server[] = [
  {
    role: "state",
    name: "Redis server",
    holds: "Sessions, jobs, boards and limits, and the cache too. What it evicts may be lost.",
  },
];

export function EvictionView({ vitals: { memory } }: ViewProps) {
  const isShared = memory.data?.state.shared;
  return (
    <View title="Eviction" about="What Redis does when its memory is full.">
      <Loaded load={memory}>
        {(statuses) => (
          <div class="pair">
            {(isShared ? ONE_SERVER : TWO_SERVERS).map((server) => {
              const status = statuses[server.role];
              return (
                <Card key={server.name} title={capitalised(server.name)} about={server.holds}>
                  {status.policy !== null && <Figures {...status} />}
                  {status.warnings.map((warning) => (
                    <p key={warning} class="note warn">
                      {capitalised(warning)}
                    </p>
                  ))}
                  {status.policy !== null && (
                    <IfAllowed needs={["eviction:write", server.role]}>
                      <EvictionForm server={server} status={status} onChange={memory.reload} />
                    </IfAllowed>
                  )}
                </Card>
              );
            })}
          </div>
        )}
      </Loaded>
    </View>
  );
}

function Figures({ policy, maxMemoryBytes, usedMemoryBytes, evictedKeys, nodes }: EvictionStatus) {
  const used = usedMemoryBytes ?? 0;
  return (
    <>
      <Facts
        of={{
          Policy: <code>{policy}</code>,
          Memory: `${formatBytes(used)} ${maxMemoryBytes ? `of ${formatBytes(maxMemoryBytes)}` : "used, no limit"}`,
          "Evicted keys": formatNumber(evictedKeys ?? 0),
          Nodes: nodes.length > 1 && nodes.map(describeNode).join("\n"),
        }}
      />
      {maxMemoryBytes ? (
        <progress aria-label="Share of the memory that is used" value={used} max={maxMemoryBytes} />
      ) : null}
    </>
  );
}

function describeNode({ address, replica, usedMemoryBytes }: EvictionStatus["nodes"][number]): string {
  const use = usedMemoryBytes === null ? "no answer" : formatBytes(usedMemoryBytes);
  return `${address}, ${replica ? "replica" : "master"}: ${use}`;
}
