import * as z from 'zod';
import type { Ending, Fault, Observation } from '../../../../shared/formats/observation.ts';
import type { Conversation } from '../conversation.ts';
import { FrameKind } from './frames.ts';

export const Ready = z.object({ python: z.string() });

/** The supervisor's own account of a check. */
const Report = z.strictObject({
  verdict: z.enum(['exited', 'time', 'memory', 'output', 'stopped', 'starved']),
  code: z.int(),
  ms: z.number(),
  /** False when the supervisor doubts that the next check would start clean. It then ends. */
  isClean: z.boolean(),
});
type Report = z.infer<typeof Report>;

const LINE_FEED = 10;

function endingOf({ verdict, code }: Report): Ending {
  if (verdict === 'exited') return { kind: 'exited', code };
  if (verdict === 'stopped') return { kind: 'stopped' };
  if (verdict !== 'starved') return { kind: 'limit', limit: verdict };
  return { kind: 'fault', fault: 'busy-host', detail: 'The check waited too long for a CPU.' };
}

/** The observation of a check that the instrument lost. */
export function lost(fault: Fault, detail: string): Observation {
  return { end: { kind: 'fault', fault, detail }, ms: 0 };
}

/** Feeds the frames of one check to its conversation. */
export class FrameReader {
  private unfinished: Buffer[] = [];

  constructor(readonly conversation: Conversation) {}

  /** Takes output or messages, and gives the answers that are owed. */
  take(kind: number, payload: Buffer): string[] {
    if (kind === FrameKind.messages) return this.toLines(payload).flatMap((line) => this.conversation.hear(line) ?? []);
    if (kind !== FrameKind.stdout && kind !== FrameKind.stderr) throw new RangeError(`Unknown frame ${kind}.`);
    this.conversation.output(kind === FrameKind.stdout ? 'stdout' : 'stderr', payload);
    return [];
  }

  finish(payload: Buffer): { observation: Observation; isClean: boolean } {
    const report = Report.parse(JSON.parse(payload.toString()));
    // A check that was stopped may have been in mid-line. One that ended by itself has no such excuse.
    if (report.verdict === 'exited' && this.unfinished.length > 0) this.conversation.hear('');
    return { observation: this.conversation.observe(report.ms, endingOf(report)), isClean: report.isClean };
  }

  private toLines(bytes: Buffer): string[] {
    const end = bytes.lastIndexOf(LINE_FEED);
    const whole = end < 0 ? null : Buffer.concat([...this.unfinished.splice(0), bytes.subarray(0, end)]);
    if (end + 1 < bytes.length) this.unfinished.push(bytes.subarray(end + 1));
    return whole === null ? [] : whole.toString().split('\n');
  }
}
