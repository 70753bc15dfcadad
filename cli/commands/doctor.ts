import { formatBytes } from "../../src/eviction/policies.js";
import type { Finding, MemorySample, Role, Toolkit } from "../../src/index.js";
import { type DatabaseFinding, diagnoseDatabase } from "../../src/postgres/diagnosis.js";
import { SHOP_STEPS } from "../../src/shop/schema.js";
import type { CorralError } from "../../src/support/errors.js";
import { withCleanUp } from "../clean-up.js";
import { counted, type Outcome, table } from "../output.js";
import type { Settings } from "../settings.js";
import { Stores } from "../stores.js";

type AnyFinding = Finding | DatabaseFinding;
type Memory = MemorySample | { role: Role; error: string };

/** Checks the servers that `serve` would use. It joins the embedded ones of a running service. */
export function doctor(settings: Settings): Promise<Outcome> {
  return withCleanUp(async (cleanUp) => {
    const kit = await new Stores(settings, cleanUp, () => undefined).openKit();
    const [ofRedis, ofDatabase] = await Promise.all([
      kit.eviction.diagnose(),
      settings.databaseUrl === undefined ? [] : diagnoseDatabase(settings.databaseUrl, SHOP_STEPS),
    ]);
    const findings: AnyFinding[] = [...ofRedis, ...ofDatabase];
    const memory = await Promise.all(rolesToSample(kit, ofRedis).map((role) => sample(kit, role)));
    const count = (level: Finding["level"]) => findings.filter((finding) => finding.level === level).length;
    const [risks, warnings] = [count("risk"), count("warning")];
    const sections = [
      ...[...new Set(findings.map(({ role }) => role))].map((role) => describeRole(role, findings)),
      ...memory.map(describeMemory),
      `${counted(risks, "risk")}, ${counted(warnings, "warning")}.`,
    ];
    return { result: { risks, warnings, findings, memory }, text: sections.join("\n\n"), failed: risks > 0 };
  });
}

/** Two roles in one database have the same keys. */
function rolesToSample({ connections: { state, cache } }: Toolkit, findings: Finding[]): Role[] {
  const shared = findings.some(({ check }) => check === "roles");
  return shared && state.database === cache.database ? ["state"] : ["state", "cache"];
}

function sample(kit: Toolkit, role: Role): Promise<Memory> {
  return kit.eviction.sampleMemory(role).catch((error: CorralError) => ({ role, error: error.detail }));
}

function describeRole(role: AnyFinding["role"], findings: AnyFinding[]): string {
  const own = findings.filter((finding) => finding.role === role);
  const width = Math.max(...own.map(({ check }) => check.length));
  const line = (level: string, check: string, text: string) =>
    `  ${level.padEnd(7)}  ${check.padEnd(width)}  ${text}`;
  const lines = own.flatMap(({ level, check, message, remedy }) => [
    line(level === "risk" ? "RISK" : level, check, message),
    ...(remedy ? [line("", "", `Fix: ${remedy}`)] : []),
  ]);
  return [`The ${role} server`, ...lines].join("\n");
}

function describeMemory(memory: Memory): string {
  const title = `Memory of the ${memory.role} server`;
  if ("error" in memory) return `${title} was not sampled: ${memory.error}`;
  const { totalKeys, sampledKeys, modules } = memory;
  if (modules.length === 0) return `${title}: no keys.`;
  const basis = sampledKeys < totalKeys ? `estimated from ${sampledKeys.toLocaleString("en-US")} of` : "from";
  const rows = modules.map(({ module, keys, bytes }) => [`  ${module}`, keys, formatBytes(bytes)]);
  return `${title}, ${basis} its ${counted(totalKeys, "key")}\n${table([["  module", "keys", "size"], ...rows])}`;
}
