import * as z from 'zod';
import type { Ending, Fault, Observation } from '../../../../shared/formats/observation.ts';
import type { Limits } from '../../../../shared/formats/task.ts';
import { backstopSeconds, type Conversation } from '../conversation.ts';
import { reportedGap } from '../messages.ts';

// The layouts are those of python/harness/supervisor/wire.py.
const ORDER_BYTES = 26;
const FRAME_HEADER_BYTES = 5;

export const FrameKind = { ready: 0x72, stdout: 0x6f, stderr: 0x65, messages: 0x6d, done: 0x64 } as const;

function toOrder(kind: string, payload: string): Buffer {
  const length = Buffer.byteLength(payload);
  const order = Buffer.alloc(ORDER_BYTES + length);
  order.write(kind, 0);
  order.writeUInt32BE(length, 1);
  order.write(payload, ORDER_BYTES);
  return order;
}

/** `follows`: the check before it had the same files, so their bytecode can be used again. */
export function checkOrder(conversation: Conversation, limits: Limits, follows: boolean): Buffer {
  const order = toOrder(follows ? 'n' : 'c', conversation.request);
  order.writeDoubleBE(limits.seconds, 5);
  order.writeDoubleBE(backstopSeconds(limits), 13);
  order.writeUInt32BE(limits.memory_mb, 21);
  order.writeUInt8(Number(conversation.isInteractive), 25);
  return order;
}

/** The reply to a frame of messages: their answers, if any, or the order to stop. */
export function replyOrder(conversation: Conversation, answers: string[]): Buffer {
  return conversation.mustStop ? toOrder('s', '') : toOrder('a', answers.map((answer) => `${answer}\n`).join(''));
}

/**
 * Splits bytes into frames, whose header starts with a kind and ends with a length. The header has five bytes
 * from a supervisor or a wasm worker, and eight in Docker's own streams.
 */
export function frameSplitter(
  onFrame: (kind: number, payload: Buffer) => void,
  headerBytes = FRAME_HEADER_BYTES,
): (bytes: Buffer) => void {
  let chunks: Buffer[] = [];
  let missing = headerBytes;
  return (bytes) => {
    // Chunks are joined only once a frame is whole, as a wasm snapshot arrives in hundreds of them.
    chunks.push(bytes);
    missing -= bytes.length;
    while (missing <= 0) {
      const pending = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      const end = headerBytes + pending.readUInt32BE(headerBytes - 4);
      const isWhole = pending.length >= end;
      chunks = [isWhole ? pending.subarray(end) : pending];
      missing = end - pending.length + (isWhole ? headerBytes : 0);
      if (isWhole) onFrame(pending.readUInt8(0), pending.subarray(headerBytes, end));
    }
  };
}

export const Ready = z.object({ python: z.string() });

/** The supervisor's report on a check. */
const SupervisorReport = z.strictObject({
  verdict: z.enum(['exited', 'time', 'memory', 'output', 'stopped', 'starved']),
  code: z.int(),
  ms: z.number(),
  /** False when the supervisor doubts that the next check would start clean. It then ends. */
  isClean: z.boolean(),
  /** The gaps that the supervisor can confirm. */
  lacks: z.array(z.enum(['time-zone data', 'room for more threads'])).default([]),
});
type SupervisorReport = z.infer<typeof SupervisorReport>;

const LINE_FEED = 10;
const GAPS = {
  'time-zone data': 'The image has no time-zone data. Add the package tzdata with `patchdesk image`.',
  'room for more threads': 'The sandbox has no room for more than 64 threads and processes at once.',
};

function endingOf({ verdict, code }: SupervisorReport): Ending {
  if (verdict === 'exited') return { kind: 'exited', code };
  if (verdict === 'stopped') return { kind: 'stopped' };
  if (verdict !== 'starved') return { kind: 'limit', limit: verdict };
  return { kind: 'fault', fault: 'busy-host', detail: 'The check waited too long for a CPU.' };
}

/** Returns the observation for a check that the sandbox failed to observe. */
export function lost(fault: Fault, detail: string): Observation {
  return { end: { kind: 'fault', fault, detail }, ms: 0 };
}

/** Feeds the frames of one check to its conversation. */
export class FrameReader {
  private unfinished: Buffer[] = [];

  constructor(readonly conversation: Conversation) {}

  /** Handles a frame of output or messages, and returns the answers to send. */
  take(kind: number, payload: Buffer): string[] {
    if (kind === FrameKind.messages)
      return this.toLines(payload).flatMap((line) => this.conversation.receive(line) ?? []);
    if (kind !== FrameKind.stdout && kind !== FrameKind.stderr) throw new RangeError(`Unknown frame ${kind}.`);
    this.conversation.output(kind === FrameKind.stdout ? 'stdout' : 'stderr', payload);
    return [];
  }

  finish(payload: Buffer): { observation: Observation; isClean: boolean } {
    const report = SupervisorReport.parse(JSON.parse(payload.toString()));
    // A check that was stopped may have been in mid-line. One that ended by itself must end its line.
    if (report.verdict === 'exited' && this.unfinished.length > 0) this.conversation.receive('');
    const observation = this.conversation.observe(report.ms, endingOf(report));
    const gap = report.lacks.find((each) => each === reportedGap(observation.end));
    if (gap) observation.end = { kind: 'fault', fault: 'harness', detail: GAPS[gap] };
    return { observation, isClean: report.isClean };
  }

  private toLines(bytes: Buffer): string[] {
    const end = bytes.lastIndexOf(LINE_FEED);
    const whole = end < 0 ? null : Buffer.concat([...this.unfinished.splice(0), bytes.subarray(0, end)]);
    if (end + 1 < bytes.length) this.unfinished.push(bytes.subarray(end + 1));
    return whole === null ? [] : whole.toString().split('\n');
  }
}
