export { oncePerEntry, type StreamAddress, type StreamEntry } from "./entry.js";
export { checkId, ID_FORM } from "./ids.js";
export { appendToStream } from "./lua.js";
export { DEFAULT_CHECK_EVERY_MS, Streams } from "./streams.js";
export {
  checkSubscribeOptions,
  type StreamReset,
  type SubscribeOptions,
  type Subscription,
} from "./subscription.js";
