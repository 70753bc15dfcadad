import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { refusal } from "../api/client.js";
import { parseJson } from "../api/json.js";

export type Values = Record<string, string | undefined>;

export function Form({
  onSubmit,
  look = "row",
  children,
}: {
  onSubmit(values: Values): void;
  look?: "row" | "stack";
  children: ComponentChildren;
}) {
  return (
    <form
      class={look}
      autocomplete="off"
      onSubmit={(event) => {
        // The browser's own submission would put the fields in the URL.
        event.preventDefault();
        onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Values);
      }}
    >
      {children}
    </form>
  );
}

export function Field({ label, children }: { label: string; children: (id: string) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}

interface FieldProps<Value = string> {
  label: string;
  name: string;
  /** What the field holds until the user changes it. A new one replaces what was typed. */
  initial?: Value;
  placeholder?: string;
  required?: boolean;
}

export function TextField({
  label,
  initial = "",
  ...input
}: FieldProps & { type?: "text" | "date" | "datetime-local"; list?: string }) {
  return (
    <Field label={label}>
      {(id) => (
        <input
          key={initial}
          id={id}
          defaultValue={initial}
          spellcheck={false}
          autocapitalize="off"
          {...input}
        />
      )}
    </Field>
  );
}

export function NumberField({
  label,
  initial,
  ...input
}: FieldProps<number | string | null> & { min?: number; step?: "any" }) {
  return (
    <Field label={label}>
      {(id) => <input key={initial} id={id} type="number" defaultValue={String(initial ?? "")} {...input} />}
    </Field>
  );
}

export function TextArea({ label, initial = "", ...textarea }: FieldProps) {
  return (
    <Field label={label}>
      {(id) => (
        <textarea key={initial} id={id} rows={5} spellcheck={false} defaultValue={initial} {...textarea} />
      )}
    </Field>
  );
}

/** The value that was typed as JSON, with all its digits. */
export function readJson(subject: string, text = ""): unknown {
  try {
    return parseJson(text);
  } catch {
    throw refusal(`${subject} must be JSON. Plain text goes in double quotes: "Hello".`);
  }
}

export type Choice = [value: string, text: string];

export function SelectField({
  label,
  name,
  initial,
  choices,
  onChoose,
}: FieldProps & { choices: Choice[]; onChoose?(value: string): void }) {
  return (
    <Field label={label}>
      {(id) => (
        // `selected` and not `value`, which would undo the user's choice at each render.
        <select
          key={onChoose ? name : initial}
          id={id}
          name={name}
          onChange={(event) => onChoose?.(event.currentTarget.value)}
        >
          {choices.map(([value, text]) => (
            <option key={value} value={value} selected={value === initial}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}
