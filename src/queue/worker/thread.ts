// The code that runs in each thread of the pool.
import type { MessagePort } from "node:worker_threads";
import { CorralError } from "../../support/errors.js";
import type { ChildOutcome } from "../flows/children.js";
import { HandledJob, type JobHost } from "./active-job.js";
import type { Ending } from "./ending.js";
import { runHandler, toHandler } from "./runners.js";
import type { HostAnswer, HostCall, ThreadTask } from "./threads.js";

function hostBehind(port: MessagePort): JobHost {
  const waiting = new Map<number, (answer: HostAnswer) => void>();
  let lastId = 0;
  port.on("message", (answer: HostAnswer) => {
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  });
  const send = (call: HostCall) => port.postMessage(call);
  const ask = async (method: HostCall["method"], argument?: unknown) => {
    const id = ++lastId;
    send({ method, argument, id });
    const { result, error } = await new Promise<HostAnswer>((resolve) => waiting.set(id, resolve));
    if (error) throw new CorralError(error.code, error.detail);
    return result;
  };
  return {
    // Whatever would abort it ends the thread.
    signal: new AbortController().signal,
    setProgress: (argument) => send({ method: "setProgress", argument }),
    log: (argument) => send({ method: "log", argument }),
    sleep: (argument) => send({ method: "sleep", argument }),
    saveStep: (step) => ask("saveStep", step) as Promise<void>,
    readChildren: () => ask("readChildren") as Promise<ChildOutcome[]>,
  };
}

export default async function runJob({ fileUrl, parts, port }: ThreadTask): Promise<Ending> {
  const { default: exported } = await import(fileUrl);
  // CommonJS that was compiled from an ES module has its default export one level down.
  const handler = toHandler(exported?.__esModule ? exported.default : exported, "the file's default export");
  const { outcome, ...ending } = await runHandler(handler, new HandledJob(parts, hostBehind(port)));
  if (ending.kind === "complete") return ending;
  // An error may hold what cannot leave a thread.
  const error = new Error(JSON.parse(ending.value));
  if (outcome instanceof Error) error.stack = outcome.stack;
  return { ...ending, outcome: error };
}
