import type { IncomingMessage, ServerResponse } from "node:http";
import type { NextFunction, Request, Response } from "express";

/** Typed by Node's request and reply, so that it fits the types of Express 4 and of Express 5. */
export type Middleware<Returned = Promise<void>> = (
  req: IncomingMessage,
  res: ServerResponse,
  next: (error?: unknown) => void,
) => Returned;

export type FromRequest<Value> = (req: Request, res: Response) => Value | Promise<Value>;
export type OnLimited = (req: Request, res: Response, next: NextFunction) => unknown;
