import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import onHeaders from "on-headers";
import { etagOf, isKnown, type StoredResponse, variantOf } from "./stored-response.js";
import { whenFinished } from "./when-finished.js";

const MISS = "corral; fwd=miss";
const STORED = "corral; fwd=miss; stored";

/** These belong to one transfer. `vary` is kept apart, to be merged with that of each later request. */
const NOT_STORED = new Set([
  "age",
  "cache-status",
  "connection",
  "content-length",
  "date",
  "keep-alive",
  "transfer-encoding",
  "vary",
]);

/** The arguments of `write` and of `end`, any of which may be the callback. */
type Output = (...args: unknown[]) => unknown;

/** Copies one reply as it goes to its client. Nothing is held back, so a stream still streams. */
export class ResponseRecorder {
  /** The reply, or undefined as soon as it is clear that it must not be stored. */
  readonly recorded: Promise<StoredResponse | undefined>;
  private settle!: (response: StoredResponse | undefined) => void;
  /** Undefined once the recording has ended. */
  private chunks: Buffer[] | undefined = [];
  private bytes = 0;
  private headers: OutgoingHttpHeaders = {};
  private removed: string[] = [];
  private vary: string[] = [];
  /** The handler's `Content-Length`, noted before earlier compression takes it away. */
  private promisedBytes: unknown;
  /** What earlier middleware set, such as a request's id, is its own on every request. */
  private readonly earlierHeaders: OutgoingHttpHeaders;
  /** As they came, which is how a later request's are compared. The handler may change them. */
  private readonly requestHeaders: IncomingHttpHeaders;

  constructor(
    private readonly req: IncomingMessage,
    private readonly res: ServerResponse,
    private readonly maxBytes: number,
  ) {
    this.recorded = new Promise((resolve) => {
      this.settle = resolve;
    });
    this.earlierHeaders = structuredClone({ ...res.getHeaders() });
    this.requestHeaders = { ...req.headers };
    // With these the handler might answer 304, and leave nothing to store.
    delete req.headers["if-none-match"];
    delete req.headers["if-modified-since"];

    res.setHeader("Cache-Status", MISS);
    this.watchHeaders();
    this.watchBody();
    const finished = whenFinished(req, res).then(() => {
      // A handler that has sent nothing yet may still answer in one piece, and others are waiting for that.
      if (res.headersSent) this.giveUp();
    });
    res.once("pipe", () => finished.then(() => this.giveUp()));
  }

  giveUp(): void {
    this.chunks = undefined;
    this.settle(undefined);
    if (!this.res.headersSent && this.res.getHeader("Cache-Status") === STORED) {
      this.res.setHeader("Cache-Status", MISS);
    }
  }

  /** Earlier middleware has the last word: express-session sets its cookie only as the headers go out. */
  private watchHeaders(): void {
    const { res } = this;
    onHeaders(res, () => {
      this.headers = this.handlersHeaders();
      this.removed = Object.keys(this.earlierHeaders).filter((name) => !res.hasHeader(name));
      this.promisedBytes = res.getHeader("Content-Length");
      this.vary = listIn(res, "vary");
      if (this.chunks && !mayStore(res)) this.giveUp();
      const { setHeader } = res;
      res.setHeader = (name, value) => {
        setHeader.call(res, name, value);
        if (this.chunks && !mayStore(res)) this.giveUp();
        return res;
      };
    });
  }

  private watchBody(): void {
    const { req, res } = this;
    const write = res.write.bind(res) as Output;
    const end = res.end.bind(res) as Output;
    res.write = ((...args: unknown[]) => {
      if (req.socket.destroyed) this.giveUp();
      this.copy(args);
      const hasRoom = write(...args);
      if (res.statusCode !== 200) this.giveUp();
      // While the copy is in memory anyway, a slow client need not hold up those who wait for it.
      return hasRoom || this.chunks !== undefined;
    }) as ServerResponse["write"];
    res.end = ((...args: unknown[]) => {
      this.copy(args);
      if (res.statusCode !== 200 || this.mayBeCutShort()) this.giveUp();
      if (!this.chunks) return end(...args);
      const body = Buffer.concat(this.chunks);
      if (!res.headersSent) this.writeHeadFor(body);
      this.finish(body);
      return end(...args);
    }) as ServerResponse["end"];
  }

  private mayBeCutShort(): boolean {
    const { req, res, bytes } = this;
    const promisedBytes = res.headersSent ? this.promisedBytes : res.getHeader("Content-Length");
    if (promisedBytes !== undefined && Number(promisedBytes) !== bytes) return true;
    return req.socket.destroyed && (res.headersSent || bytes === 0);
  }

  private copy([chunk, encoding]: unknown[]): void {
    if (!this.chunks || !(typeof chunk === "string" || chunk instanceof Uint8Array)) return;
    const copy =
      typeof chunk === "string"
        ? Buffer.from(chunk, typeof encoding === "string" ? (encoding as BufferEncoding) : "utf8")
        : Buffer.from(chunk);
    this.chunks.push(copy);
    this.bytes += copy.length;
    if (this.bytes > this.maxBytes) this.giveUp();
  }

  /** For a reply in one piece, whose ETag is known in time. Node sends no body with a 304. */
  private writeHeadFor(body: Buffer): void {
    const { res } = this;
    if (!res.hasHeader("ETag")) res.setHeader("ETag", etagOf(body));
    if (!res.hasHeader("Transfer-Encoding")) res.setHeader("Content-Length", body.length);
    res.setHeader("Cache-Status", STORED);
    res.writeHead(isKnown(this.requestHeaders["if-none-match"], res.getHeader("ETag")) ? 304 : 200);
  }

  private finish(body: Buffer): void {
    // cookie-session sets its cookie through the prototype's `setHeader`, which `watchHeaders` does not see.
    if (!mayStore(this.res)) this.giveUp();
    if (!this.chunks) return;
    this.chunks = undefined;
    // Compression that comes earlier adds this name late, and does its work again on every hit.
    const lateVary = listIn(this.res, "vary").filter((name) => name !== "accept-encoding");
    const vary = [...new Set([...this.vary, ...lateVary])].sort();
    const headers = { ...this.headers, etag: this.headers.etag ?? etagOf(body) };
    const variant = variantOf(this.requestHeaders, vary);
    this.settle({ headers, removed: this.removed, vary, variant, storedAt: Date.now(), body });
  }

  private handlersHeaders(): OutgoingHttpHeaders {
    const isHandlers = ([name, value]: [string, unknown]) =>
      !NOT_STORED.has(name) && String(value) !== String(this.earlierHeaders[name]);
    return Object.fromEntries(Object.entries(this.res.getHeaders()).filter(isHandlers));
  }
}

function mayStore(res: ServerResponse): boolean {
  return (
    !res.hasHeader("Set-Cookie") &&
    !listIn(res, "cache-control").some((directive) => /^(private|no-store)\b/.test(directive)) &&
    !listIn(res, "vary").includes("*") &&
    !/^text\/event-stream/i.test(String(res.getHeader("Content-Type")))
  );
}

function listIn(res: ServerResponse, header: string): string[] {
  return (
    String(res.getHeader(header) ?? "")
      .toLowerCase()
      .match(/[^\s,]+/g) ?? []
  );
}
