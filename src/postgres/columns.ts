export const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Postgres refuses to compare a uuid with any other text. */
export function isUuid(id: unknown): boolean {
  return typeof id === "string" && UUID.test(id);
}

/** SQL for a timestamp as ISO text in UTC, whatever the server's zone and the driver's parsers. */
export function isoText(column: string): string {
  return `to_char(${column} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;
}
