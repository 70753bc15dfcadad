import type { ComponentChildren } from "preact";
import type { Action } from "../hooks/use-action.js";
import { type Need, useMissingScope } from "../service.js";
import { ask } from "./confirm.js";
import type { Values } from "./forms.js";

interface ButtonProps {
  label: string;
  needs: Need;
  look?: "plain" | "primary" | "danger";
}

/** With a key that may not, it names the missing scope and does nothing else. */
function GuardedButton({
  label,
  needs,
  look,
  isBusy,
  onClick,
}: ButtonProps & { isBusy?: boolean; onClick(): void }) {
  const missing = useMissingScope(needs);
  const explain = () => ask({ title: "Not allowed with this key", children: <p>{missing}</p> });
  return (
    <button
      type="button"
      class={missing ? "barred" : look}
      title={missing}
      aria-disabled={isBusy}
      onClick={missing ? explain : onClick}
    >
      {label}
    </button>
  );
}

/** Acts at once. Buttons that share an `action` wait for one another, and its error is theirs. */
export function ActionButton({
  action,
  onAct,
  ...button
}: ButtonProps & { action: Action; onAct(): Promise<unknown> }) {
  return <GuardedButton {...button} isBusy={action.isBusy} onClick={() => action.run(onAct)} />;
}

interface ConfirmButtonProps extends ButtonProps {
  question: string;
  /** On the dialog's button, if `label` would not do. */
  confirmLabel?: string;
  onConfirm(values: Values): Promise<unknown>;
  /** What will happen, and any fields to fill in. */
  children: ComponentChildren;
}

/** Asks first. */
export function ConfirmButton(props: ConfirmButtonProps) {
  const { label, needs, look = "danger", question, confirmLabel = label, onConfirm, children } = props;
  const answer = { label: confirmLabel, isDangerous: look === "danger", onConfirm };
  const onClick = () => ask({ title: question, answer, children });
  return <GuardedButton label={label} needs={needs} look={look} onClick={onClick} />;
}

/** Stands in for a form that the key may not send. */
export function IfAllowed({ needs, children }: { needs: Need; children: ComponentChildren }) {
  const missing = useMissingScope(needs);
  return missing ? <p class="note">{missing}</p> : children;
}
