import * as z from 'zod';
import { Attempt, type RunEvent } from '../../../shared/formats/run.ts';
import type { OperationLog } from '../sandbox/sandbox.ts';
import type { Database } from '../system/database.ts';
import { type PlannedRun, RunResult, StoredAnswer } from './records.ts';

interface Row {
  id: string;
  task: string;
  model: string;
  follows: string | null;
  answers: string | null;
  result: string | null;
}

const Answers = z.array(StoredAnswer);

/** A run that has not been touched stands as `not-run`. */
function toResult({ id, task, model, follows, result }: Omit<Row, 'answers'>): RunResult {
  if (result !== null) return RunResult.parse(JSON.parse(result));
  const waiting = { outcome: 'not-run', reason: 'unfinished', stop: 'unfinished', bundle: null } as const;
  return { id, task, model: JSON.parse(model), ...waiting, attempts: [], ...(follows ? { follows } : {}) };
}

export class Runs {
  constructor(private readonly database: Database) {}

  add(campaign: string, runs: PlannedRun[]): void {
    const sql = 'INSERT INTO runs (id, campaign, task, model, follows, answers) VALUES (?, ?, ?, ?, ?, ?)';
    this.database.step(() => {
      for (const { id, task, model, follows, answers } of runs) {
        const recorded = answers ? JSON.stringify(answers) : null;
        this.database.run(sql, id, campaign, task, JSON.stringify(model), follows ?? null, recorded);
      }
    });
  }

  /** The ids of the runs that are left to do, in the planned order. */
  unfinished(campaign: string): string[] {
    const sql = 'SELECT id FROM runs WHERE campaign = ? AND finished_at IS NULL ORDER BY rowid';
    return this.database.all<{ id: string }>(sql, campaign).map(({ id }) => id);
  }

  planned(id: string): PlannedRun {
    const row = this.database.get<Row>('SELECT task, model, follows, answers FROM runs WHERE id = ?', id);
    if (!row) throw new Error(`The journal holds no run ${id}.`);
    const answers = row.answers === null ? undefined : Answers.parse(JSON.parse(row.answers));
    return { id, task: row.task, model: JSON.parse(row.model), answers, follows: row.follows ?? undefined };
  }

  /** In the planned order, later verifications last. */
  results(campaign: string): RunResult[] {
    const sql = 'SELECT id, task, model, follows, result FROM runs WHERE campaign = ? ORDER BY rowid';
    return this.database.all<Row>(sql, campaign).map(toResult);
  }

  /** A result that names a bundle finishes its run. */
  saveResult(result: RunResult): void {
    const finishedAt = result.bundle === null ? null : new Date().toISOString();
    const sql = 'UPDATE runs SET result = ?, finished_at = ? WHERE id = ?';
    this.database.step(() => this.database.run(sql, JSON.stringify(result), finishedAt, result.id));
  }

  /** The attempts that are over for good, by number. */
  attempts(id: string): Attempt[] {
    const rows = this.database.all<{ attempt: string }>(
      'SELECT attempt FROM attempts WHERE run = ? ORDER BY number',
      id,
    );
    return rows.map((row) => Attempt.parse(JSON.parse(row.attempt)));
  }

  saveAttempt(id: string, attempt: Attempt): void {
    this.database.step(() => {
      this.database.run('INSERT INTO attempts VALUES (?, ?, ?)', id, attempt.number, JSON.stringify(attempt));
      this.note(id, attempt.outcome, attempt.number);
    });
  }

  note(id: string, type: string, attempt?: number): void {
    const sql = 'INSERT INTO events VALUES (?, ?, ?, ?)';
    this.database.step(() => this.database.run(sql, id, new Date().toISOString(), type, attempt ?? null));
  }

  events(id: string): RunEvent[] {
    const sql = 'SELECT at, type, attempt FROM events WHERE run = ? ORDER BY rowid';
    const rows = this.database.all<{ at: string; type: string; attempt: number | null }>(sql, id);
    return rows.map(({ at, type, attempt }) => (attempt === null ? { at, type } : { at, type, attempt }));
  }

  operation(id: string, attempt: number): OperationLog {
    const save = (operation: string | null): void =>
      this.database.durableStep(() =>
        this.database.run('INSERT OR REPLACE INTO operations VALUES (?, ?, ?)', id, attempt, operation),
      );
    return {
      recall: () => {
        const sql = 'SELECT id FROM operations WHERE run = ? AND attempt = ?';
        const row = this.database.get<{ id: string | null }>(sql, id, attempt);
        if (!row) return null;
        return row.id === null ? 'unknown' : { id: row.id };
      },
      sending: () => save(null),
      started: save,
    };
  }
}
