import type { Readiness } from "../api/types.js";
import { capitalised } from "../format.js";
import type { Service } from "../service.js";
import { Badge } from "./values.js";

type Condition = Readiness["conditions"]["state"];

const WORDS: Record<Exclude<Condition, "ok">, [short: string, long: string]> = {
  away: ["down", "does not answer"],
  misconfigured: ["misconfigured", "cannot be used as it is set up. Run corral doctor to see why"],
  full: ["full", "is at its memory limit, and refuses writes. Raise the limit under Eviction"],
  "read-only": ["read-only", "refuses writes, as a replica does, or a server that failed to save"],
};

function troublesOf({ readiness, isAway }: Service): [short: string, long: string][] {
  if (isAway)
    return [["Service unavailable", "The service does not answer. What is on screen may be out of date."]];
  if (!readiness) return [];
  const { status, conditions, stores } = readiness;
  const database: Condition = stores.database === "down" ? "away" : "ok";
  const troubles = Object.entries({ ...conditions, database }).flatMap(
    ([store, condition]): [string, string][] => {
      if (condition === "ok") return [];
      const [short, long] = WORDS[condition];
      return [[`${capitalised(store)} ${short}`, `The ${store} server ${long}.`]];
    },
  );
  return status === "stopping" ? [["Stopping", "This instance is shutting down."], ...troubles] : troubles;
}

export function HealthBadges({ service }: { service: Service }) {
  if (service.isWell) return <Badge tone="good">All stores up</Badge>;
  return troublesOf(service).map(([short]) => (
    <Badge key={short} tone="bad">
      {short}
    </Badge>
  ));
}

/** Above every screen, while anything is wrong. */
export function HealthNote({ service }: { service: Service }) {
  const troubles = troublesOf(service);
  if (troubles.length === 0) return null;
  return (
    <p class="note warn" role="status">
      {troubles.map(([, long]) => long).join(" ")}
    </p>
  );
}
