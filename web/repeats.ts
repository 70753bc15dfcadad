/**
 * The second half of a double click would land on whatever the first put under the pointer: the next row's
 * Retry, Resume in place of Pause, or a dialog's button. A held Enter does the same by keyboard.
 */
export function ignoreRepeats(): void {
  const ignoreOnButton = (event: Event) => {
    if (!(event.target as Element).closest("button:not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => event.detail > 1 && ignoreOnButton(event), true);
  addEventListener(
    "keydown",
    (event) => event.repeat && event.key === "Enter" && ignoreOnButton(event),
    true,
  );
}
