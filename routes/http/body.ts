import type { IncomingMessage, ServerResponse } from "node:http";
import { parse as parseContentType } from "content-type";
import express from "express";
import { CorralError, invalidInput } from "../../src/support/errors.js";
import { MAX_JSON_BYTES } from "../../src/support/json.js";

const MAX_NESTING = 64;

const UTF_8 = new TextDecoder();
const readText = express.text({ limit: MAX_JSON_BYTES, type: () => true });

export interface JsonBody {
  value: unknown;
  /** Undefined if there was no body, or if the app that mounts this one has already parsed it. */
  text: string | undefined;
}

/** A request without a body reads as `{}`. */
export async function readJson(
  req: IncomingMessage & { body?: unknown },
  res: ServerResponse,
): Promise<JsonBody> {
  const {
    "content-length": length = "0",
    "transfer-encoding": chunked,
    "content-type": type,
    "content-encoding": encoding,
  } = req.headers;
  if (req.destroyed && !req.readableEnded) throw malformed();
  if (length === "0" && !chunked) return { value: {}, text: undefined };
  // A body that is sure to end within the limit, as nearly all are, needs no decoder and no counting.
  const isPlain = type === "application/json" && !chunked && !encoding && Number(length) <= MAX_JSON_BYTES;
  const text = isPlain && req.readable ? await collect(req) : await decode(req, res);
  req.body = text === undefined ? (req.body ?? {}) : parse(text);
  checkValues(req.body, 1);
  return { value: req.body, text };
}

function collect(req: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    req.on("data", (chunk) => chunks.push(chunk));
    req.on("end", () => resolve(UTF_8.decode(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))));
    req.on("error", () => reject(malformed()));
  });
}

async function decode(
  req: IncomingMessage & { body?: unknown },
  res: ServerResponse,
): Promise<string | undefined> {
  checkType(req.headers["content-type"]);
  const failure = await new Promise<{ status?: number } | undefined>((resolve) =>
    readText(req, res, resolve),
  );
  if (failure?.status === 413) throw new CorralError("TOO_LARGE", "a JSON body may be 1 MB at most.");
  if (failure?.status === 415) throw notUtf8();
  if (failure) throw malformed();
  return typeof req.body === "string" ? req.body : undefined;
}

function checkType(header = ""): void {
  const { type, parameters } = parseContentType(header);
  if (type !== "application/json" && !type.endsWith("+json"))
    throw new CorralError("UNSUPPORTED_MEDIA_TYPE", "send the body with Content-Type: application/json.");
  if (!/^utf-/i.test(parameters.charset || "utf-8")) throw notUtf8();
}

function parse(text: string): object {
  try {
    const value = JSON.parse(text || "{}");
    if (typeof value === "object" && value !== null) return value;
  } catch {}
  throw malformed();
}

function checkValues(value: unknown, depth: number): void {
  // 1e999 parses as Infinity, which would be stored as null.
  if (typeof value === "number" && !Number.isFinite(value))
    throw invalidInput("body", "has a number too large to store");
  if (value === null || typeof value !== "object") return;
  if (depth > MAX_NESTING) throw invalidInput("body", `is nested more than ${MAX_NESTING} levels deep`);
  for (const child of Object.values(value)) checkValues(child, depth + 1);
}

const malformed = () => invalidInput("body", "must be a well-formed JSON object");
const notUtf8 = () => new CorralError("UNSUPPORTED_MEDIA_TYPE", "send JSON as UTF-8.");
