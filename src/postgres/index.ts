export type { FailingEffect, OutboxBacklog, OutboxStatus } from "./outbox/backlog.js";
export type { EffectOptions, OutboxEffects } from "./outbox/effects.js";
export { createOutbox, type Outbox, type OutboxOptions } from "./outbox/outbox.js";
export type { SqlClient } from "./outbox/rows.js";
