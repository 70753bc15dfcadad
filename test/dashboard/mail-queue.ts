import { startApp } from "../support/app.js";
import { openDashboard } from "./page.js";

/** The dashboard of a new service. `open` goes to its queue `mail`. */
export async function openMail(options = {}) {
  const { url, kit, api } = await startApp();
  const dashboard = await openDashboard(url, options);
  return {
    ...dashboard,
    kit,
    api,
    mail: kit.queue("mail"),
    open: (params = {}) => dashboard.visit("queues", { name: "mail", ...params }),
    card: (name: string) => dashboard.page.getByRole("region", { name, exact: true }),
  };
}

/** Adds jobs whose data is 0, 1 and so on, and fails them in that order. The queue must have no other waiting. */
export async function addDeadJobs(queue, count: number, options = {}) {
  await queue.addMany(
    Array.from({ length: count }, (_, index) => ({ data: index, maxAttempts: 1, ...options })),
  );
  for (const { id, token } of await queue.reserve({ count })) await queue.fail(id, token, "no");
}
