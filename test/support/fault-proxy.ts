import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import { onTestFinished } from "vitest";

const PACKET_BYTES = 8_192;

/** One direction of a slow link. Its connections take turns, and it accepts any amount at once, as buffers do. */
function slowLink(bytesPerSecond: number, delayMs: number) {
  let freeAt = 0;
  return (chunk: Buffer, deliver: (packet: Buffer) => void, lane: { sent; delivered }) => {
    for (let start = 0; start < chunk.length; start += PACKET_BYTES) {
      const packet = chunk.subarray(start, start + PACKET_BYTES);
      lane.sent = Promise.resolve(lane.sent).then(async () => {
        // Timers run late, so the link may catch up on a little lost time.
        freeAt = Math.max(freeAt, performance.now() - 20) + (1_000 * packet.length) / bytesPerSecond;
        if (freeAt > performance.now()) await pause(freeAt - performance.now());
        lane.delivered = Promise.all([lane.delivered, pause(delayMs)]).then(() => deliver(packet));
      });
    }
  };
}

/** A TCP proxy in front of one test server, which can fail as a network does. */
export async function startProxy(targetUrl: string) {
  let target = new URL(targetUrl);
  const sockets = new Set<Socket>();
  const silenced = new WeakSet<Socket>();
  let mode: "pass" | "refuse" | "drop" = "pass";
  let delayMs = 0;
  let link: Record<"up" | "down", ReturnType<typeof slowLink>> | undefined;
  let rewrite: [from: string, to: string] | undefined;
  let held: (() => void)[] | undefined;
  let swallow: { request: RegExp; done: () => void } | undefined;

  const server = createServer({ noDelay: true }, (client) => {
    if (mode === "refuse") return client.destroy();
    if (mode === "drop") silenced.add(client);
    const upstream = connect({ host: target.hostname, port: Number(target.port), noDelay: true });
    let swallowed: (() => void) | undefined;
    let replies = Promise.resolve();
    const [upLane, downLane] = [0, 1].map(() => ({ sent: undefined, delivered: undefined }));
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket.on("error", () => undefined).on("close", () => sockets.delete(socket));
    }
    client.on("close", () => upstream.end());
    upstream.on("close", () => replies.then(() => silenced.has(client) || client.end()));
    client.on("data", (chunk) => {
      if (silenced.has(client)) return;
      if (swallow?.request.test(chunk.toString("latin1"))) {
        swallowed = swallow.done;
        swallow = undefined;
      }
      if (rewrite) chunk = Buffer.from(chunk.toString("latin1").replaceAll(...rewrite), "latin1");
      if (link) link.up(chunk, (packet) => upstream.write(packet), upLane);
      else upstream.write(chunk);
    });
    upstream.on("data", (chunk) => {
      if (silenced.has(client)) return;
      // The script has not run yet: the reply to lose is that of the EVAL which follows.
      if (swallowed && !chunk.includes("-NOSCRIPT")) {
        client.destroy();
        return swallowed();
      }
      if (link) return link.down(chunk, (packet) => client.write(packet), downLane);
      const due = held
        ? new Promise<void>((resolve) => held.push(resolve))
        : delayMs && new Promise((resolve) => setTimeout(resolve, delayMs));
      replies = replies.then(() => due).then(() => void client.write(chunk));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = new URL(targetUrl);
  url.port = String((server.address() as AddressInfo).port);

  const proxy = {
    url: url.href,
    /** Delays every reply. */
    delay(ms: number) {
      delayMs = ms;
    },
    /** From now on, passes this many bytes a second each way, for all connections together, each after a delay. */
    throttle(bytesPerSecond: number, oneWayMs = 0) {
      link = { up: slowLink(bytesPerSecond, oneWayMs), down: slowLink(bytesPerSecond, oneWayMs) };
    },
    /** Leads new connections to another server and leaves the open ones alone, as a DNS name does. */
    moveTo(url: string) {
      target = new URL(url);
    },
    /** Replaces text in requests with other text of the same length, until `heal`. */
    rewrite(from: string, to: string) {
      rewrite = [from, to];
    },
    /** Lets requests through, and keeps their replies until `release`. */
    hold() {
      held ??= [];
    },
    /** How many pieces of reply are being kept. */
    heldCount: () => held?.length ?? 0,
    release() {
      for (const send of held ?? []) send();
      held = undefined;
    },
    /** Closes every connection, and refuses new ones until `heal`. */
    cut() {
      mode = "refuse";
      for (const socket of sockets) socket.destroy();
    },
    /** Discards all traffic and closes nothing. After `heal` only new connections work, as behind a NAT. */
    drop() {
      mode = "drop";
      for (const socket of sockets) silenced.add(socket);
    },
    /** Lets the next matching request run, then closes its connection in place of the reply. */
    swallowReply(request = /eval/i) {
      return new Promise<void>((done) => {
        swallow = { request, done };
      });
    },
    heal() {
      mode = "pass";
      delayMs = 0;
      rewrite = undefined;
      proxy.release();
    },
  };
  onTestFinished(() => {
    proxy.cut();
    server.close();
  });
  return proxy;
}
