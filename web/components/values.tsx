import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { formatDistance, formatInstant } from "../format.js";

/** What fits in a table's cell. */
const MAX_INLINE_LENGTH = 80;

export type Tone = "good" | "warn" | "bad";

/** True around data whose latest read has failed. */
export const IsStale = createContext(false);

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return <span class={`badge ${tone ?? ""}`}>{children}</span>;
}

/** A badge that says how something is now, and so is withdrawn when that is not known. */
export function Status({ tone, children }: { tone?: Tone; children: ComponentChildren }) {
  return useContext(IsStale) ? <Badge>Unknown</Badge> : <Badge tone={tone}>{children}</Badge>;
}

/** Text for a table's cell. If it is long, its start opens to show the whole. */
export function Clipped({ text, whole = text }: { text: string; whole?: string }) {
  if (text.length <= MAX_INLINE_LENGTH) return <code>{text}</code>;
  return (
    <details class="clipped">
      <summary>
        <code>{text.slice(0, MAX_INLINE_LENGTH)}…</code>
      </summary>
      <pre>{whole}</pre>
    </details>
  );
}

export function InlineJson({ value }: { value: unknown }) {
  if (value === null || value === undefined) return <>–</>;
  return <Clipped text={JSON.stringify(value)} whole={JSON.stringify(value, null, 2)} />;
}

export function Json({ value }: { value: unknown }) {
  return <pre>{JSON.stringify(value, null, 2)}</pre>;
}

/** An instant in this browser's time zone, and how far off it is. */
export function Time({ at }: { at: string | null | undefined }) {
  if (!at) return <>–</>;
  return (
    <time dateTime={at} title={at}>
      {formatInstant(at)} <small>{formatDistance(at)}</small>
    </time>
  );
}

/** Labelled values, as a list or as large tiles. One that is null, undefined or false is left out. */
export function Facts({
  of,
  as = "facts",
}: {
  of: Record<string, ComponentChildren>;
  as?: "facts" | "tiles";
}) {
  const given = Object.entries(of).filter(([, value]) => (value ?? false) !== false);
  return (
    <dl class={as}>
      {given.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
