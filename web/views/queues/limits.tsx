import { refusal } from "../../api/client.js";
import type { JobRateLimit } from "../../api/types.js";
import { NumberField, type Values } from "../../components/forms.js";
import { formatDuration, formatNumber } from "../../format.js";

type Value = number | JobRateLimit | null;

/** A setting of a queue or a group. One without `unset` cannot be lifted. */
export interface Limit<Name extends string = string> {
  name: Name;
  label: string;
  kind: "count" | "duration" | "rate";
  /** What holds while it is null. */
  unset?: string;
}

interface Limited<Name extends string> {
  limits: Limit<Name>[];
  of: Record<Name, Value>;
}

export function describeLimit({ kind, unset }: Limit, value: Value): string | undefined {
  if (value === null) return unset;
  if (typeof value === "object") return `${formatNumber(value.limit)} per ${formatDuration(value.windowMs)}`;
  return kind === "duration" ? formatDuration(value) : formatNumber(value);
}

/** Times are typed in seconds. */
export function LimitFields<Name extends string>({ limits, of }: Limited<Name>) {
  return limits.map(({ name, label, kind, unset }) => {
    const field = { name, min: 0, placeholder: unset, required: !unset };
    if (kind === "rate") {
      const rate = of[name] as JobRateLimit | null;
      return (
        <div key={name} class="row">
          <NumberField {...field} label={`${label}: jobs`} initial={rate?.limit} />
          <NumberField
            name={`${name}Window`}
            label={`${label}: per seconds`}
            min={0}
            step="any"
            initial={rate && rate.windowMs / 1_000}
          />
        </div>
      );
    }
    const value = of[name] as number | null;
    if (kind === "count") return <NumberField key={name} {...field} label={label} initial={value} />;
    return (
      <NumberField
        key={name}
        {...field}
        label={`${label}, in seconds`}
        step="any"
        initial={value && value / 1_000}
      />
    );
  });
}

const toMs = (seconds: string) => Math.round(Number(seconds) * 1_000);

function readLimit({ name, label, kind }: Limit, values: Values): Value {
  const [text, window] = [values[name], values[`${name}Window`]];
  if (!text) return null;
  if (kind !== "rate") return kind === "duration" ? toMs(text) : Number(text);
  if (!window) throw refusal(`${label} needs its seconds too.`);
  return { limit: Number(text), windowMs: toMs(window) };
}

/** Only what the user changed, so that what someone else has set meanwhile stays. */
export function changedLimits<Name extends string>({ limits, of }: Limited<Name>, values: Values) {
  const typed = limits.map((limit) => [limit.name, readLimit(limit, values)] as const);
  return Object.fromEntries(
    typed.filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(of[name])),
  );
}
