import { Outcome } from '../../../shared/formats/result.ts';
import { isDecided } from '../../../shared/judge/outcome.ts';
import type { Database } from '../system/database.ts';

/** The visitor of the runs that were started with the token. */
export const OPERATOR = 'operator';

/** A run that the live workspace started. `key` makes a repeated request find it again. */
export interface Visit {
  key: string;
  visitor: string;
  at: string;
  campaign: string;
  run: string;
}

const COLUMNS = 'key, visitor, at, visits.campaign, run';
const DECIDED = JSON.stringify(Outcome.options.filter(isDecided));

export class Visits {
  constructor(private readonly database: Database) {}

  add({ key, visitor, at, campaign, run }: Visit): void {
    const sql = 'INSERT INTO visits VALUES (?, ?, ?, ?, ?)';
    this.database.step(() => this.database.run(sql, key, visitor, at, campaign, run));
  }

  find(by: 'key' | 'run', value: string): Visit | undefined {
    return this.database.get(`SELECT ${COLUMNS} FROM visits WHERE ${by} = ?`, value);
  }

  /** Leaves out the runs that ended without using a token, and so cost nothing. */
  count(): number {
    const from = 'visits JOIN runs ON runs.id = visits.run JOIN campaigns ON campaigns.id = visits.campaign';
    const sql = `SELECT count(*) AS n FROM ${from} WHERE finished_at IS NULL OR tokens > 0`;
    return this.database.get<{ n: number }>(sql)?.n ?? 0;
  }

  /** Leaves out the runs that a fault of the provider, the budget or the sandbox ended. */
  countOf(visitor: string, since: Date): number {
    const wasDecided = "json_extract(result, '$.attempts[#-1].outcome') IN (SELECT value FROM json_each(?))";
    const where = `visitor = ? AND at > ? AND (finished_at IS NULL OR ${wasDecided})`;
    const sql = `SELECT count(*) AS n FROM visits JOIN runs ON runs.id = visits.run WHERE ${where}`;
    return this.database.get<{ n: number }>(sql, visitor, since.toISOString(), DECIDED)?.n ?? 0;
  }

  /** Those that were started in a public workspace. */
  ofVisitors(): Visit[] {
    return this.database.all(`SELECT ${COLUMNS} FROM visits WHERE visitor != ? ORDER BY rowid`, OPERATOR);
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
