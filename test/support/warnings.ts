import { onTestFinished, vi } from "vitest";

/** Holds back this test's process warnings, and gives a function that lists their messages. */
export function watchWarnings() {
  const spy = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.map(([message]) => message);
}
