import type { Queue } from "../../api/types.js";
import type { Place } from "../../place.js";

export interface PanelProps {
  queue: Queue;
  params: Place["params"];
  /** Has the queue's counts and settings read again. */
  onChange(): void;
}
