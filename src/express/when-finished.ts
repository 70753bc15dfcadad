import type { IncomingMessage, ServerResponse } from "node:http";

/** Resolves once the reply has been sent, or its client has left. */
export function whenFinished({ socket }: IncomingMessage, res: ServerResponse): Promise<void> {
  if (res.closed || socket.destroyed) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = () => {
      socket.off("close", finish);
      resolve();
    };
    res.once("close", finish);
    // A reply that waits behind a pipelined one has no socket yet, and does not hear it close.
    if (!res.socket) socket.once("close", finish);
  });
}
