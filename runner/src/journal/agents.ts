import { hash } from 'node:crypto';
import * as z from 'zod';
import { formatPlaces } from '../../../shared/derive/agent/trajectory.ts';
import { AgentSession, Trajectory } from '../../../shared/formats/agent.ts';
import type { Database } from '../system/database.ts';
import { StoredAnswer } from './records.ts';

/** An agent's work on one attempt. It is stored before the agent starts, as interrupted, and again when it has ended. */
export const StoredSession = z.strictObject({
  session: AgentSession,
  request: z.string(),
  refused: Trajectory.shape.refused,
  removed: Trajectory.shape.removed,
  setAside: z.array(z.string()),
  log: z.string(),
  /** Why the session ended, where that was no doing of the agent's. */
  cause: z.string().optional(),
  /** What it left: something to check, or the reason why there is nothing. Absent if it was cut short. */
  left: z
    .union([z.strictObject({ answer: StoredAnswer }), z.strictObject({ reason: z.string(), detail: z.string() })])
    .optional(),
});
export type StoredSession = z.infer<typeof StoredSession>;

export class Agents {
  constructor(private readonly database: Database) {}

  session(run: string, attempt: number): StoredSession | undefined {
    const sql = 'SELECT session FROM sessions WHERE run = ? AND attempt = ?';
    const row = this.database.get<{ session: string }>(sql, run, attempt);
    return row && StoredSession.parse(JSON.parse(row.session));
  }

  saveSession(run: string, attempt: number, session: StoredSession): void {
    const sql = 'INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)';
    this.database.durableStep(() => this.database.run(sql, run, attempt, JSON.stringify(session)));
  }

  /** The distinct parts of an attempt's requests, by place. */
  bodies(run: string, attempt: number): string[] {
    const sql = 'SELECT text FROM bodies WHERE run = ? AND attempt = ? ORDER BY place';
    return this.database.all<{ text: string }>(sql, run, attempt).map(({ text }) => text);
  }

  /**
   * Returns a function that stores the parts of a request of the attempt, and gives its places. An agent sends its whole conversation
   * with every call, so each message is stored once, under its digest.
   */
  openBodies(run: string, attempt: number): (parts: unknown[]) => { places: string; added: number } {
    const placeByText = new Map(this.bodies(run, attempt).map((text, place) => [text, place]));
    return (parts) => {
      let added = 0;
      const places = parts.map((part) => {
        const text = JSON.stringify(part);
        const place = placeByText.get(text) ?? placeByText.size;
        if (place < placeByText.size) return place;
        this.database.run('INSERT INTO bodies VALUES (?, ?, ?, ?, ?)', run, attempt, hash('sha256', text), place, text);
        placeByText.set(text, place);
        added += Buffer.byteLength(text);
        return place;
      });
      return { places: formatPlaces(places), added };
    };
  }
}
