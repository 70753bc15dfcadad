import type { IncomingMessage } from "node:http";
import type { TLSSocket } from "node:tls";
import proxyAddress from "proxy-addr";

/** A request header, by its name in lower case. */
export function headerOf(req: IncomingMessage, name: string): string | undefined {
  return req.headers[name] as string | undefined;
}

/** Whether the proxy at `address`, `hop` steps away, may speak for the client. */
export type Trust = (address: string, hop: number) => boolean;

/** What the client's own connection looked like, as far as trusted proxies tell. */
export class Proxies {
  constructor(private readonly trusts: Trust) {}

  addressOf(req: IncomingMessage & { ip?: string }): string | undefined {
    // An app that mounts this one may have its own way to find `req.ip`.
    return req.ip ?? proxyAddress(req, this.trusts);
  }

  isSecure(req: IncomingMessage): boolean {
    const protocol = this.forwarded(req, "x-forwarded-proto");
    return protocol ? protocol === "https" : (req.socket as TLSSocket).encrypted === true;
  }

  hostOf(req: IncomingMessage): string | undefined {
    return this.forwarded(req, "x-forwarded-host") || req.headers.host;
  }

  private forwarded(req: IncomingMessage, name: string): string | undefined {
    if (!this.trusts(req.socket.remoteAddress as string, 0)) return undefined;
    return headerOf(req, name)?.split(",")[0]?.trim();
  }
}
