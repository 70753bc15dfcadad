/**
 * When the focused element goes, as a retried job's row does, the browser sends the keyboard back to the top
 * of the page. This gives the focus to the next row, or else to the nearest part of `root` that is left.
 * Never to another button, where a second Enter would act on something else.
 */
export function keepFocusNear(root: HTMLElement): () => void {
  let nearestFirst: HTMLElement[] = [];

  function remember({ target }: FocusEvent) {
    nearestFirst = [];
    for (let part = target as HTMLElement | null; part && root.contains(part); part = part.parentElement) {
      const rows = part.matches("tr") ? [part.nextElementSibling, part.previousElementSibling] : [];
      nearestFirst.push(part, ...(rows.filter(Boolean) as HTMLElement[]));
    }
  }

  const changes = new MutationObserver(() => {
    if (document.activeElement !== document.body || nearestFirst[0]?.isConnected !== false) return;
    const nearest = nearestFirst.find((part) => part.isConnected) ?? root;
    nearest.tabIndex = -1;
    nearest.focus({ preventScroll: true });
  });

  root.addEventListener("focusin", remember);
  // A dialog lies outside `root`, and holds the focus until it closes.
  changes.observe(document.body, { childList: true, subtree: true });
  return () => {
    root.removeEventListener("focusin", remember);
    changes.disconnect();
  };
}
