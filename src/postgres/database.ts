/** Something that runs SQL: a database, or one transaction of it. */
export interface Queryable {
  /** Runs one statement, with `$1` placeholders, and gives its rows. numeric and bigint come as text. */
  query<Row>(sql: string, params?: unknown[]): Promise<Row[]>;
}

export interface TransactionOptions {
  /** Lets each statement take this long, as those of a bulk write must. */
  timeoutMs?: number;
}

/** What Corral needs of Postgres. A server that is away or too slow rejects with DATABASE_UNAVAILABLE. */
export interface Database extends Queryable {
  /** Commits if `work` resolves, else rolls back. The isolation level is READ COMMITTED. */
  transaction<Result>(
    work: (tx: Queryable) => Promise<Result>,
    options?: TransactionOptions,
  ): Promise<Result>;
  /** Ends the connections. */
  close(): Promise<void>;
  /** Runs a statement that may take hours, outside any transaction. Without it, `query` does. */
  maintain?(sql: string): Promise<void>;
  /** As `query`, for a statement that must use indexes, and that a crash of Postgres may undo. Without it, `query` does. */
  housekeep?<Row>(sql: string, params?: unknown[]): Promise<Row[]>;
  /** Calls `onNotice` for each NOTIFY on `channel`, until the returned function is called. Without it, Corral polls. */
  listen?(channel: string, onNotice: () => void): () => void;
}
