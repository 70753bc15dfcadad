import type { ServerResponse } from "node:http";

export type Field = [name: string, value: string];

/**
 * A reply's headers, gathered for one `writeHead`. Setting twenty of them on the reply one by one costs
 * a tenth of a request's time.
 */
export class Head {
  /** Undefined once they are on the reply itself. */
  private fields: Field[] | undefined;

  constructor(
    private readonly res: ServerResponse,
    fields: readonly Field[],
  ) {
    this.fields = fields.slice();
    // The app that mounts this one has set headers, and may read or add to these.
    if (res.getHeaderNames().length > 0) this.release().removeHeader("X-Powered-By");
  }

  getHeader(name: string): unknown {
    return this.fields ? this.find(name)?.[1] : this.res.getHeader(name);
  }

  setHeader(name: string, value: string): void {
    if (this.fields && !this.find(name)) this.fields.push([name, value]);
    else this.release().setHeader(name, value);
  }

  appendHeader(name: string, value: string): void {
    if (this.fields && !this.find(name)) this.fields.push([name, value]);
    else this.release().appendHeader(name, value);
  }

  /** Puts the headers on the reply, for code that goes on with the reply itself. */
  release(): ServerResponse {
    const { res, fields = [] } = this;
    this.fields = undefined;
    if (!res.headersSent) for (const [name, value] of fields) res.setHeader(name, value);
    return res;
  }

  send(status: number, json: string | Buffer | undefined): void {
    const { res } = this;
    if (json !== undefined) this.setHeader("Content-Type", "application/json; charset=utf-8");
    if (json !== undefined && this.fields && res.getHeaderNames().length === 0) {
      this.fields.push(["Content-Length", String(Buffer.byteLength(json))]);
      res.writeHead(status, this.fields);
    } else this.release().statusCode = status;
    res.end(json);
  }

  private find(name: string): Field | undefined {
    return this.fields?.find((field) => field[0] === name);
  }
}
