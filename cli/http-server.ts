import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { badSetting, type Settings } from "./settings.js";

/** Leaves time to close the stores, within the bound on the whole stop. */
const FINISH_MS = 5_000;
/** Node's default of 511 would drop connections when every dealer arrives at once. */
const BACKLOG = 4_096;

export interface HttpServer {
  url: string;
  /** Until this is called, every request but `/healthz` gets 503. */
  serve(listener: RequestListener): void;
  /** From now on each reply closes its connection, so that clients move to another instance. */
  drain(): void;
  /** Stops listening, lets the requests under way finish within a bound, and closes every connection. */
  close(): Promise<void>;
}

const starting: RequestListener = (req, res) => {
  // A first start can take half a minute, and a failed liveness probe would begin it again.
  if (req.url?.split("?")[0] === "/healthz") {
    res.writeHead(200, { "Content-Type": "application/json" }).end(JSON.stringify({ status: "ok" }));
    return;
  }
  res.writeHead(503, { "Content-Type": "application/problem+json", "Retry-After": "1" });
  const detail = "the service is starting. Try again shortly.";
  res.end(JSON.stringify({ title: "Service Unavailable", status: 503, code: "BUSY", detail }));
};

export async function listen({
  host,
  port,
  keepAliveMs,
}: Pick<Settings, "host" | "port" | "keepAliveMs">): Promise<HttpServer> {
  let handle = starting;
  let isDraining = false;
  const server = createServer({ keepAliveTimeout: keepAliveMs }, (req, res) => {
    if (isDraining) res.setHeader("Connection", "close");
    handle(req, res);
  });
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => {
    sockets.add(socket);
    socket.once("close", () => sockets.delete(socket));
  });
  const closeIdle = () => {
    server.closeIdleConnections();
    // Node counts a connection that has sent nothing yet as busy, and browsers and balancers open such spares.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  };
  try {
    await once(server.listen({ host, port, backlog: BACKLOG }), "listening");
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE")
      throw badSetting("PORT", `${port} is in use. Stop what listens there, or choose another.`);
    throw badSetting(code === "EACCES" ? "PORT" : "HOST", `cannot listen on ${host}:${port} (${code}).`);
  }
  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    serve(listener) {
      handle = listener;
    },
    drain() {
      isDraining = true;
    },
    async close() {
      isDraining = true;
      const sweeper = setInterval(closeIdle, 50);
      const cutOff = setTimeout(() => server.closeAllConnections(), FINISH_MS);
      await new Promise((resolve) => server.close(resolve));
      clearInterval(sweeper);
      clearTimeout(cutOff);
    },
  };
}
