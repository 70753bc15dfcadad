import type { Cluster, Redis } from "ioredis";
import type { ServerState } from "./breaker.js";
import { SilenceError } from "./watchdog.js";

export function addressOf({ host, port }: { host?: string; port?: number }): string {
  return `${host}:${port}`;
}

/**
 * The circuit breaker of a Cluster, node by node. ioredis forgets a node whose socket closed and stays
 * "ready", so the Cluster would look healthy, and every call for a frozen node would wait out a timeout.
 */
export class LostNodes {
  /** Whether some slot's master is lost. */
  hasMaster = false;
  /** The nodes that are not up. */
  private readonly states = new Map<string, "connecting" | "down">();
  private readonly clients = new Map<string, Redis>();

  /** `onChange` is called when a node's state may have changed. */
  constructor(
    private readonly cluster: Cluster,
    private readonly onChange: (masterIsBack: boolean) => void,
  ) {
    cluster.on("+node", (node: Redis) => this.watch(node)).on("refresh", () => this.forgetDeparted());
  }

  stateOf(address: string): ServerState {
    const state = this.states.get(address);
    if (state) return state === "down" && !this.hasMaster ? "up" : state;
    const node = this.clients.get(address);
    return node?.status === "ready" && !node.stream.writable ? "connecting" : "up";
  }

  socketAt(address: string): Redis | undefined {
    return this.clients.get(address);
  }

  lose(address: string): void {
    this.states.set(address, "down");
    this.review();
  }

  private watch(node: Redis): void {
    const address = addressOf(node.options);
    let wasTried = false;
    let wasReady = false;
    let wentSilent = false;
    this.clients.set(address, node);
    node.once("connecting", () => {
      wasTried = true;
    });
    node.on("error", (error) => {
      wentSilent ||= error instanceof SilenceError;
    });
    node.once("ready", () => {
      wasReady = true;
      if (this.states.delete(address)) this.review(this.isMaster(address));
    });
    node.once("end", () => {
      if (this.clients.get(address) !== node) return;
      this.clients.delete(address);
      if (!wasTried) return;
      this.states.set(address, wasReady && !wentSilent ? "connecting" : "down");
      this.review();
      // Each refresh brings the node back into the pool, or names the one that replaced it.
      if (wasReady && this.cluster.status === "ready") this.cluster.refreshSlotsCache();
    });
    // Nodes connect on first use, and nothing is sent to one that is not up.
    if (this.states.has(address)) node.connect().catch(() => undefined);
  }

  /** Calls that wait for a node which has left the Cluster can go to its successor. */
  private forgetDeparted(): void {
    if (this.states.size === 0) return;
    let wasReplaced = false;
    for (const [address, state] of this.states) {
      if (this.clients.has(address) || this.isMaster(address)) continue;
      this.states.delete(address);
      wasReplaced ||= state === "connecting";
    }
    this.review(wasReplaced);
  }

  private isMaster(address: string): boolean {
    return this.cluster.slots.some(([master]) => master === address);
  }

  private review(masterIsBack = false): void {
    this.hasMaster = [...this.states].some(([address, state]) => state === "down" && this.isMaster(address));
    this.onChange(masterIsBack);
  }
}
