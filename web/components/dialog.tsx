import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface DialogProps {
  title: string;
  /** For content with buttons of its own, in place of Close. */
  hasButtons?: boolean;
  onClose(): void;
  children: ComponentChildren;
}

/** Open while it is rendered. The browser keeps the focus inside, and closes it on Escape. */
export function Dialog({ title, hasButtons, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back to the button that opened it, which removal alone does not.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
      {!hasButtons && (
        <footer class="actions">
          <button type="button" onClick={onClose}>
            Close
          </button>
        </footer>
      )}
    </dialog>
  );
}
