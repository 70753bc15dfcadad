import { once } from "node:events";
import { relative } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { destination, type Logger, pino } from "pino";
import { createApp } from "../../routes/app.js";
import type { Toolkit } from "../../src/index.js";
import { requireProgram } from "../../src/local-servers/programs.js";
import { type CleanUp, withCleanUp } from "../clean-up.js";
import { listen } from "../http-server.js";
import { loadSecrets, requireSharedSecrets } from "../secrets.js";
import type { Settings } from "../settings.js";
import { Stores } from "../stores.js";
import { passTracesOn } from "../trace-context.js";

/** After SHUTDOWN_DELAY_MS. It is under the 10 s that Docker allows a container to stop. */
const MAX_STOP_MS = 9_000;

/** Serves until SIGINT or SIGTERM. The address goes to standard output, and the log to standard error. */
export async function serve(settings: Settings): Promise<void> {
  requireSharedSecrets(settings);
  if (!settings.redisUrl) requireProgram("redis");
  const logger = pino({ level: settings.logLevel }, destination(2));
  const onError = (error: unknown) => logger.warn({ err: error }, "background work failed");
  logWarnings(logger);
  passTracesOn();
  let isServing = false;
  const draining = drainOnSignal(() => isServing, settings.shutdownDelayMs + MAX_STOP_MS, logger);
  const stopping = new AbortController();

  await withCleanUp(async (cleanUp: CleanUp) => {
    const stores = new Stores(settings, cleanUp, onError);
    const folder = stores.areAllExternal ? undefined : await stores.ownFolder();
    const { apiKeys, sessionSecrets, keyFile } = loadSecrets(settings);
    const server = await listen(settings);
    try {
      const { kit, shop } = await stores.openShop();
      const app = createApp({
        ...appSettings(settings),
        kit,
        shop,
        apiKeys,
        sessionSecret: sessionSecrets,
        logger,
        drainSignal: draining,
        signal: stopping.signal,
      });
      logConnections(kit, logger);
      const [redis, database] = await Promise.all([
        kit.health(),
        shop.health(),
        shop.warm().catch(onError),
        logFindings(kit, logger).catch(onError),
      ]);
      server.serve(app);
      isServing = true;
      if (folder) folder.self.url = server.url;
      console.log(welcome(server.url, keyFile) + outageNotice({ ...redis, database }));
      await once(draining, "abort");
      logger.info({ delayMs: settings.shutdownDelayMs }, "stopping");
      server.drain();
      await sleep(settings.shutdownDelayMs);
    } finally {
      stopping.abort();
      await server.close();
    }
  });
}

function appSettings(settings: Settings) {
  const { rateLimit, trustProxy, corsOrigins, cookie, hsts, sessionFields, catalogPublic, metricsMaxQueues } =
    settings;
  return { rateLimit, trustProxy, corsOrigins, cookie, hsts, sessionFields, catalogPublic, metricsMaxQueues };
}

/** An exit without the clean-up is safe: the stores survive a crash, and embedded servers end with this process. */
function drainOnSignal(isServing: () => boolean, maxStopMs: number, logger: Logger): AbortSignal {
  const draining = new AbortController();
  const giveUp = () => {
    logger.error(`the stop took over ${maxStopMs} ms, and was cut short`);
    process.exit(1);
  };
  const stop = () => {
    // A start can wait for minutes on a store, and has no request to finish.
    if (!isServing()) process.exit(0);
    draining.abort();
    setTimeout(giveUp, maxStopMs).unref();
  };
  // npm passes on the Ctrl-C that the terminal also sends, so a second signal must not cut the stop short.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);
  return draining.signal;
}

/** Node would print them as plain text among the log's JSON lines. */
function logWarnings(logger: Logger): void {
  process.removeAllListeners("warning");
  process.on("warning", ({ code, message }: NodeJS.ErrnoException) => logger.warn({ code }, message));
}

function logConnections(kit: Toolkit, logger: Logger): void {
  for (const connection of new Set(Object.values(kit.connections))) {
    const { role } = connection;
    connection.on("down", () => {
      logger.warn({ role }, "Redis is away");
      connection.once("up", () => logger.info({ role }, "Redis is back"));
    });
  }
}

async function logFindings(kit: Toolkit, logger: Logger): Promise<void> {
  for (const { level, message, ...finding } of await kit.eviction.diagnose()) {
    if (level !== "ok") logger.warn({ ...finding, severity: level }, message);
  }
}

function welcome(url: string, keyFile: string | undefined): string {
  const shortest = (path: string) => [relative(".", path), path].sort((a, b) => a.length - b.length)[0];
  const key = keyFile
    ? `The API key was generated. To use it:\n\n  KEY=$(cat "${shortest(keyFile)}")`
    : "To use a key from API_KEYS:\n";
  return `Corral is ready at ${url}

  Dashboard  ${url}/
  API docs   ${url}/docs

${key}
  curl -H "Authorization: Bearer $KEY" ${url}/v1/cache/stats
`;
}

function outageNotice(stores: Record<string, "up" | "down">): string {
  const down = Object.keys(stores).filter((store) => stores[store] === "down");
  if (down.length === 0) return "";
  return `\nThese stores are down: ${down.join(", ")}. The log says why, and Corral keeps trying them.\n`;
}
