import { relative } from 'node:path';
import { Execution } from '../../../shared/formats/result.ts';
import { Plan } from '../../../shared/formats/run.ts';
import { Task } from '../../../shared/formats/task.ts';
import type { Database } from '../system/database.ts';
import { InputError } from '../system/errors.ts';
import { CampaignSettings, Stop } from './records.ts';

export interface Campaign {
  id: string;
  /** Campaigns of one account share their caps on dollars, calls and tokens. Most have their own. */
  account: string;
  createdAt: string;
  settings: CampaignSettings;
  isClosed: boolean;
  stop: Stop | null;
  /** The wall time that it has used. */
  ms: number;
}

/** A task as it was when its campaign began, with its starting checks. */
export interface StartedTask {
  folder: string;
  task: Task;
  start: Execution;
}

interface Row {
  id: string;
  account: string;
  created_at: string;
  settings: string;
  closed: number;
  stop: string | null;
  ms: number;
}

function toCampaign(row: Row): Campaign {
  return {
    id: row.id,
    account: row.account,
    createdAt: row.created_at,
    settings: CampaignSettings.parse(JSON.parse(row.settings)),
    isClosed: row.closed === 1,
    stop: row.stop === null ? null : Stop.parse(JSON.parse(row.stop)),
    ms: row.ms,
  };
}

/** A task within the current folder moves with the journal, so `resume` has to find it there after a move. */
function toKept(folder: string): string {
  const near = relative('.', folder) || '.';
  return near.startsWith('..') ? folder : near;
}

export function noCampaign(): InputError {
  return new InputError('This folder has no campaign. Start one with patchdesk run.');
}

export class Campaigns {
  constructor(private readonly database: Database) {}

  add(plan: Plan, account: string, settings: CampaignSettings, tasks: StartedTask[]): void {
    this.database.step(() => {
      const sql = 'INSERT INTO campaigns (id, account, created_at, settings) VALUES (?, ?, ?, ?)';
      this.database.run(sql, plan.id, account, plan.createdAt, JSON.stringify(settings));
      this.database.run('INSERT INTO plans VALUES (?, ?)', plan.id, JSON.stringify(plan));
      for (const { folder, task, start } of tasks) {
        const values = [plan.id, task.id, task.contract, toKept(folder), JSON.stringify(task), JSON.stringify(start)];
        this.database.run('INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?)', ...values);
      }
    });
  }

  /** Oldest first. */
  list(): Campaign[] {
    return this.database.all<Row>('SELECT * FROM campaigns ORDER BY rowid').map(toCampaign);
  }

  /** The campaign whose id is, or alone starts with, the given text. With none given, the latest. */
  find(prefix = ''): Campaign {
    const sql = 'SELECT * FROM campaigns WHERE substr(id, 1, length(?1)) = ?1 ORDER BY rowid DESC LIMIT 2';
    const [first, second] = this.database.all<Row>(sql, prefix);
    if (first && (!second || prefix === '')) return toCampaign(first);
    if (prefix === '') throw noCampaign();
    const problem = first ? 'More than one campaign starts with' : 'This folder has no campaign';
    throw new InputError(`${problem} "${prefix}". patchdesk status lists them.`);
  }

  plan(id: string): Plan {
    const row = this.database.get<{ plan: string }>('SELECT plan FROM plans WHERE campaign = ?', id);
    return Plan.parse(JSON.parse(row?.plan ?? 'null'));
  }

  contracts(
    id: string,
  ): { id: string; contract: string; folder: string; image: string | null; private: 0 | 1; hasSuite: 0 | 1 }[] {
    const fromTask =
      "json_extract(task, '$.terms.image') AS image, json_extract(task, '$.private') AS private, " +
      "json_type(task, '$.terms.suite') IS NOT NULL AS hasSuite";
    return this.database.all(`SELECT id, contract, folder, ${fromTask} FROM tasks WHERE campaign = ?`, id);
  }

  task(id: string, taskId: string): StartedTask {
    const sql = 'SELECT folder, task, start FROM tasks WHERE campaign = ? AND id = ?';
    const row = this.database.get<Record<keyof StartedTask, string>>(sql, id, taskId);
    if (!row) throw new Error(`The journal holds no task ${taskId} for campaign ${id}.`);
    return {
      folder: row.folder,
      task: Task.parse(JSON.parse(row.task)),
      start: Execution.parse(JSON.parse(row.start)),
    };
  }

  saveSettings(id: string, settings: CampaignSettings): void {
    this.#set(id, 'settings', JSON.stringify(settings));
  }

  saveStop(id: string, stop: Stop | null): void {
    this.#set(id, 'stop', stop && JSON.stringify(stop));
  }

  saveTime(id: string, ms: number): void {
    this.#set(id, 'ms', Math.round(ms));
  }

  close(id: string): void {
    this.database.durableStep(() => this.#set(id, 'closed', 1));
  }

  #set(id: string, column: keyof Row, value: string | number | null): void {
    this.database.step(() => this.database.run(`UPDATE campaigns SET ${column} = ? WHERE id = ?`, value, id));
  }
}
