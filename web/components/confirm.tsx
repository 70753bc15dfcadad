import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { toApiError } from "../api/client.js";
import { useAction } from "../hooks/use-action.js";
import { place } from "../place.js";
import { Store, useStore } from "../store.js";
import { Dialog } from "./dialog.js";
import { Form, type Values } from "./forms.js";
import { ErrorNote } from "./states.js";
import { announce } from "./toast.js";

export interface Question {
  title: string;
  /** What will happen, and any fields to fill in. */
  children: ComponentChildren;
  /** Without one, the dialog only informs. */
  answer?: {
    label: string;
    isDangerous: boolean;
    onConfirm(values: Values): Promise<unknown>;
  };
}

// Held here and not in a row, which goes when its job changes state.
const current = new Store<(Question & { id: number }) | undefined>(undefined);
let asked = 0;

export function ask(question: Question): void {
  current.set({ ...question, id: ++asked });
}

/** Shows the question that was asked last, until it is answered or the user leaves the screen. */
export function CurrentQuestion() {
  const question = useStore(current);
  useEffect(() => () => current.set(undefined), [useStore(place)]);
  if (!question) return null;
  const isOpen = () => current.value === question;
  const close = () => isOpen() && current.set(undefined);
  const { id, title, answer, children } = question;
  return (
    <Dialog key={id} title={title} hasButtons={Boolean(answer)} onClose={close}>
      {answer ? (
        <Confirmation {...answer} isOpen={isOpen} onClose={close}>
          {children}
        </Confirmation>
      ) : (
        children
      )}
    </Dialog>
  );
}

type ConfirmationProps = NonNullable<Question["answer"]> & {
  isOpen(): boolean;
  onClose(): void;
  children: ComponentChildren;
};

/** The first field has the focus at first, or else Cancel. A failure is shown in place. */
function Confirmation({ label, isDangerous, onConfirm, isOpen, onClose, children }: ConfirmationProps) {
  const { run, isBusy, error } = useAction();

  async function confirm(values: Values) {
    try {
      await onConfirm(values);
      onClose();
    } catch (error) {
      if (isOpen()) throw error;
      // The user has closed the dialog during a long action, and must still hear of its failure.
      announce(`${label} failed: ${toApiError(error).message}`);
    }
  }

  return (
    <Form look="stack" onSubmit={(values) => run(() => confirm(values))}>
      {children}
      <ErrorNote error={error} />
      <footer class="actions">
        <button type="button" onClick={onClose}>
          {isBusy ? "Close" : "Cancel"}
        </button>
        <button type="submit" class={isDangerous ? "primary danger" : "primary"} aria-disabled={isBusy}>
          {label}
        </button>
      </footer>
    </Form>
  );
}
