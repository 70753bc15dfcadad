// A relay always applies a lane from its first pending row, and a row only once the one before has landed.
// That alone keeps the order, even if two relays work on one lane. The claim only spares them double work.
import type { Database } from "../database.js";
import { relayQuery } from "./rows.js";
import { FREE, HELD, LANE, PENDING_IN_LANE } from "./schema.js";
import { type NewRow, type OutboxRow, toRow } from "./stored.js";

/** Which lanes a round visits, and how many in one step. */
export const ROUNDS = {
  quick: { rows: FREE, lanes: 250 },
  /** At two steps a second, lanes that keep failing cost 100 tries a second, however many there are. */
  slow: { rows: HELD, lanes: 50 },
};

type Round = (typeof ROUNDS)[keyof typeof ROUNDS];

const ROWS_PER_STEP = 1_000;
const BYTES_PER_STEP = 4 * 1024 * 1024;

export interface Step {
  /** The first rows of each lane that was claimed. */
  lanes: OutboxRow[][];
  /** Where the round goes on, or "" at its end. */
  next: string;
}

/** Visits the lanes that follow `after`. It hops from one to the next in the index, so a lane's length costs nothing. */
export async function claimLanes(database: Database, round: Round, after: string): Promise<Step> {
  const laneAfter = (name: string) =>
    `(SELECT ${LANE} FROM corral_outbox WHERE ${round.rows} AND ${LANE} > ${name} ORDER BY 1 LIMIT 1)`;
  const visited = await relayQuery<{ name: string; isClaimed: boolean }>(
    database,
    `WITH RECURSIVE lanes (name, place) AS (
       SELECT ${laneAfter("$1")}, 1
       UNION ALL
       SELECT ${laneAfter("name")}, place + 1 FROM lanes WHERE name IS NOT NULL AND place < ${round.lanes}
     ), heads AS (
       SELECT id, sum(size) OVER (ORDER BY place) - size AS bytes_before FROM lanes, LATERAL (
         SELECT id, size, due_at FROM corral_outbox WHERE ${PENDING_IN_LANE} AND ${LANE} = name
         ORDER BY seq LIMIT 1) AS head
       WHERE due_at <= now()
     ), claimed AS (
       UPDATE corral_outbox SET due_at = now() + interval '2 seconds'
       WHERE id = ANY (ARRAY (
         SELECT id FROM corral_outbox
         WHERE id = ANY (ARRAY (SELECT id FROM heads WHERE bytes_before < ${BYTES_PER_STEP}))
           AND num_nonnulls(delivered_to) = 0 AND due_at <= now()
         FOR UPDATE SKIP LOCKED))
       RETURNING ${LANE} AS name
     )
     SELECT name, name IN (TABLE claimed) AS "isClaimed" FROM lanes WHERE name IS NOT NULL ORDER BY place`,
    [after],
  );
  const claimed = visited.filter(({ isClaimed }) => isClaimed).map(({ name }) => name);
  return {
    lanes: claimed.length > 0 ? await readLanes(database, claimed) : [],
    next: visited[round.lanes - 1]?.name ?? "",
  };
}

async function readLanes(database: Database, names: string[]): Promise<OutboxRow[][]> {
  const rows = await relayQuery<NewRow & { name: string }>(
    database,
    `SELECT name, id::text, effect::text FROM (
       SELECT *, sum(size) OVER (ORDER BY place, name) AS bytes FROM unnest($1::text[]) AS name, LATERAL (
         SELECT id, effect, size, row_number() OVER (ORDER BY seq) AS place FROM (
           SELECT id, effect, size, seq FROM corral_outbox WHERE ${PENDING_IN_LANE} AND ${LANE} = name
           ORDER BY seq LIMIT ${Math.ceil(ROWS_PER_STEP / names.length)}) AS first) AS numbered) AS weighed
     WHERE place = 1 OR bytes <= ${BYTES_PER_STEP} ORDER BY place`,
    [names],
  );
  const lanes = new Map(names.map((name) => [name, [] as OutboxRow[]]));
  for (const row of rows) lanes.get(row.name)?.push(toRow(row));
  return [...lanes.values()];
}
