import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type Sqlite from 'libsql';
import { messageOf } from '../../../shared/text.ts';
import { codeOf, StoppedError } from './errors.ts';

type Parameter = string | number | null;

/** A SQLite connection with prepared statements kept, and errors that name the file. */
export class Database {
  readonly #statements = new Map<string, Sqlite.Statement<unknown[]>>();

  private constructor(
    readonly path: string,
    private readonly connection: Sqlite.Database,
  ) {}

  static async open(path: string, waitMs: number): Promise<Database> {
    const { default: Connection } = await import('libsql');
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    const connection = explained(path, () => new Connection(path));
    const database = new Database(path, connection);
    database.script(`PRAGMA busy_timeout = ${waitMs}`);
    return database;
  }

  script(sql: string): void {
    explained(this.path, () => this.connection.exec(sql));
  }

  run(sql: string, ...parameters: Parameter[]): void {
    explained(this.path, () => this.#prepared(sql).run(parameters));
  }

  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return explained(this.path, () => this.#prepared(sql).all(parameters) as Row[]);
  }

  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return explained(this.path, () => this.#prepared(sql).get(parameters) as Row | undefined);
  }

  /** Runs a transaction. It takes the write lock first, so what it reads still holds when it writes. */
  step<T>(work: () => T): T {
    if (this.connection.inTransaction) return work();
    this.script('BEGIN IMMEDIATE');
    try {
      const result = work();
      this.script('COMMIT');
      return result;
    } finally {
      if (this.connection.inTransaction) this.script('ROLLBACK');
    }
  }

  /** Like `step`, but flushes to disk, so that the transaction also survives a power cut. */
  durableStep<T>(work: () => T): T {
    if (this.connection.inTransaction) return work();
    this.script('PRAGMA synchronous = FULL');
    try {
      return this.step(work);
    } finally {
      this.script('PRAGMA synchronous = NORMAL');
    }
  }

  close(): void {
    this.#statements.clear();
    this.connection.close();
  }

  #prepared(sql: string): Sqlite.Statement<unknown[]> {
    const statement = this.#statements.get(sql) ?? this.connection.prepare<unknown[]>(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

export function isBusy(error: unknown): boolean {
  return error instanceof Error && codeOf(error.cause)?.startsWith('SQLITE_BUSY') === true;
}

function explained<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const wayOut = /not a database|malformed/.test(messageOf(error))
      ? 'Restore it from a backup, or move it away to start an empty one.'
      : 'Check the free space and the permissions of its folder, then resume.';
    throw new StoppedError(`${path} cannot be used: ${messageOf(error)}. ${wayOut}`, { cause: error });
  }
}
