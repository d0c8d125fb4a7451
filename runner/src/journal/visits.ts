import type { Database } from '../system/database.ts';

/** A run that the live workspace started. `key` makes a repeated request find it again. */
export interface Visit {
  key: string;
  visitor: string;
  campaign: string;
  run: string;
}

const COLUMNS = 'key, visitor, visits.campaign, run';

export class Visits {
  constructor(private readonly database: Database) {}

  add({ key, visitor, campaign, run }: Visit): void {
    const sql = 'INSERT INTO visits VALUES (?, ?, ?, ?, ?)';
    this.database.step(() => this.database.run(sql, key, visitor, new Date().toISOString(), campaign, run));
  }

  find(by: 'key' | 'run', value: string): Visit | undefined {
    return this.database.get(`SELECT ${COLUMNS} FROM visits WHERE ${by} = ?`, value);
  }

  count(): number {
    return this.database.get<{ n: number }>('SELECT count(*) AS n FROM visits')?.n ?? 0;
  }

  countOf(visitor: string, since: Date): number {
    const sql = 'SELECT count(*) AS n FROM visits WHERE visitor = ? AND at > ?';
    return this.database.get<{ n: number }>(sql, visitor, since.toISOString())?.n ?? 0;
  }

  latestOf(visitor: string, most: number): Visit[] {
    return this.database.all(
      `SELECT ${COLUMNS} FROM visits WHERE visitor = ? ORDER BY rowid DESC LIMIT ?`,
      visitor,
      most,
    );
  }

  /** Oldest first, each with its task's id. */
  unfinished(): (Visit & { task: string })[] {
    const from = 'visits JOIN runs ON runs.id = visits.run WHERE finished_at IS NULL';
    return this.database.all(`SELECT ${COLUMNS}, task FROM ${from} ORDER BY visits.rowid`);
  }
}
