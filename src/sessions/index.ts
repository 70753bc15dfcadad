export type { SessionSerializer } from "./codec.js";
export type { SessionImportCounts, SessionImportOptions } from "./import.js";
export type { NewSession, Session, SessionChanges, SessionHolder } from "./properties.js";
export { type DestroyAllOptions, Sessions } from "./sessions.js";
export type { SessionSettings } from "./settings.js";
