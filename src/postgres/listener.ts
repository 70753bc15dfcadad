import type { Socket } from "node:net";
import { clearTimeout, setTimeout } from "node:timers";
import type pg from "pg";

const RECONNECT_MS = 1_000;

/**
 * Keeps one connection listening on `channel`, and gives the function that ends it. Notices are only
 * hints: a pooler in transaction mode passes none on, so whoever listens must also poll.
 */
export function listenForNotices(newClient: () => pg.Client, channel: string, onNotice: () => void) {
  let client: pg.Client;
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  async function listen(): Promise<void> {
    client = newClient().on("notification", onNotice);
    const ended = new Promise((resolve) => client.once("end", resolve));
    try {
      await client.connect();
      (client.connection.stream as Socket).unref();
      const { rows } = await client.query("SELECT pg_backend_pid() AS pid");
      // A pooler makes up the process id. LISTEN would stay on a server connection that it lends to others.
      if (rows[0].pid !== (client as { processID?: number }).processID) return await client.end();
      await client.query(`LISTEN ${client.escapeIdentifier(channel)}`);
      // What was sent before now went unheard.
      onNotice();
      await ended;
    } catch {
      client.connection.stream.destroy();
    }
    if (!stopped) timer = setTimeout(listen, RECONNECT_MS).unref();
  }

  void listen();
  return (): void => {
    stopped = true;
    clearTimeout(timer);
    void client.end();
    client.connection.stream.destroy();
  };
}
