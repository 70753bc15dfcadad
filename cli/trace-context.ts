import { AsyncLocalStorage } from "node:async_hooks";
import { type Context, type ContextManager, context, ROOT_CONTEXT } from "@opentelemetry/api";

/**
 * Lets a request's `traceparent` reach the jobs that it adds when no OpenTelemetry SDK is loaded, as when
 * only the service's clients trace. An SDK that was loaded first keeps its own manager. Node starts to
 * track contexts at the first request that has the header, so until then this costs nothing.
 */
export function passTracesOn(): void {
  const storage = new AsyncLocalStorage<Context>();
  const manager: ContextManager = {
    active: () => storage.getStore() ?? ROOT_CONTEXT,
    with: (given, work, self, ...args) => storage.run(given, () => work.apply(self as never, args)),
    bind: (_given, target) => target,
    enable: () => manager,
    disable: () => manager,
  };
  context.setGlobalContextManager(manager);
}
