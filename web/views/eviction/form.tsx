import { useState } from "preact/hooks";
import { hasRoom } from "../../../src/eviction/policies.js";
import { call, toApiError } from "../../api/client.js";
import type { EvictionChange, EvictionResult, EvictionStatus } from "../../api/types.js";
import { ask } from "../../components/confirm.js";
import { type Choice, Form, NumberField, SelectField, type Values } from "../../components/forms.js";
import { ErrorNote } from "../../components/states.js";
import { announce } from "../../components/toast.js";
import { capitalised, formatBytes, MEGABYTE } from "../../format.js";
import { useAction } from "../../hooks/use-action.js";
import type { Role } from "../../hooks/use-vitals.js";

export interface Server {
  role: Role;
  name: string;
  holds: string;
}

export function EvictionForm({
  server,
  status,
  onChange,
}: {
  server: Server;
  status: EvictionStatus;
  onChange(): void;
}) {
  const [shortfalls, setShortfalls] = useState<EvictionResult["changes"]>([]);
  const { run, isBusy, error } = useAction();
  const policy = status.policy as string;
  const megabytes = String(Number(((status.maxMemoryBytes ?? 0) / MEGABYTE).toFixed(3)));
  const policies = [...new Set([policy, ...status.policies])].map((name): Choice => [name, name]);

  async function apply(change: EvictionChange) {
    const { changes, partial } = await call<EvictionResult>("PUT", `v1/eviction/${server.role}`, {
      body: change,
    });
    announce(`The ${server.name} was changed${partial ? " in part" : ""}.`);
    setShortfalls(changes.filter(({ persisted }) => !persisted));
    onChange();
  }

  /** A change goes first without `force`, so the warning of lost data is the service's own. */
  async function applyUnlessRisky(change: EvictionChange) {
    await apply(change).catch((error) => {
      const risks = toApiError(error).problem.risks as string[] | undefined;
      if (!risks) throw error;
      warn("This change can lose data", risks, () => apply({ ...change, force: true }));
    });
  }

  async function propose(values: Values) {
    const change = { policy: values.policy } as EvictionChange;
    // The field shows a rounded limit, which must not replace the exact one.
    if (values.megabytes !== megabytes)
      change.maxMemoryBytes = Math.ceil(Number(values.megabytes) * MEGABYTE);
    const [used, limit] = [status.usedMemoryBytes ?? 0, change.maxMemoryBytes ?? 0];
    if (server.role === "cache" || limit < used || hasRoom(used, limit)) return applyUnlessRisky(change);
    const risk = `A limit of ${formatBytes(limit)} leaves only ${formatBytes(limit - used)} free. At the limit, sign-ins and new jobs are refused, or state is evicted.`;
    warn("This limit leaves little room", [risk], () => applyUnlessRisky(change));
  }

  return (
    <>
      <Form onSubmit={(values) => run(() => propose(values))}>
        <SelectField label="New policy" name="policy" initial={policy} choices={policies} />
        <NumberField
          label="Limit in MB, 0 for none"
          name="megabytes"
          initial={megabytes}
          min={0}
          step="any"
          required
        />
        <button type="submit" aria-disabled={isBusy}>
          Apply
        </button>
      </Form>
      <ErrorNote error={error} />
      {shortfalls.map(({ address, applied, reason }) => (
        <p key={address} class="note warn">
          {address} {applied ? "keeps the change only until it restarts" : "did not confirm the change"}:{" "}
          {reason}.
        </p>
      ))}
    </>
  );
}

function warn(title: string, risks: string[], onConfirm: () => Promise<void>): void {
  ask({
    title,
    answer: { label: "Apply anyway", isDangerous: true, onConfirm },
    children: risks.map((risk) => (
      <p key={risk} class="note warn">
        {capitalised(risk)}
      </p>
    )),
  });
}
