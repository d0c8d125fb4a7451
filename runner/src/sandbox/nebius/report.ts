import { inflateSync } from 'node:zlib';
import * as z from 'zod';
import type { Observation } from '../../../../shared/formats/observation.ts';
import { CHANNEL_LIMIT_BYTES, Conversation } from '../conversation.ts';
import type { Job } from '../sandbox.ts';
import { FrameKind, FrameReader, frameSplitter, lost, Ready } from '../supervisor/frames.ts';
import { jobDigest } from './plan.ts';

const Printed = Ready.extend({ job: z.string(), checks: z.array(z.tuple([z.int(), z.string()])) });

export interface InstanceReport {
  python: string;
  /** By position in the job. An instance that is short of time or room runs only some of its checks. */
  observations: Map<number, Observation>;
}

/** Reads a check's frames as if they were arriving now, so the host's own matching decides the transcript. */
function replay(conversation: Conversation, packed: string): Observation {
  const reading = new FrameReader(conversation);
  const ends: Observation[] = [];
  const afterStop: [number, Buffer][] = [];
  const read = frameSplitter((kind, payload) => {
    if (kind !== FrameKind.done) {
      if (conversation.mustStop) afterStop.push([kind, payload]);
      else reading.take(kind, payload);
      return;
    }
    // Where the player answered a call that the host refuses, what followed could quote that answer.
    const wasAnswered = conversation.isInteractive && afterStop.some(([each]) => each === FrameKind.messages);
    if (!wasAnswered) for (const frame of afterStop) reading.take(...frame);
    ends.push(reading.finish(payload).observation);
  });
  read(inflateSync(Buffer.from(packed, 'base64'), { maxOutputLength: 4 * CHANNEL_LIMIT_BYTES }));
  const [observation] = ends;
  if (!observation) throw new RangeError('A check has no end.');
  const isWronglyStopped = observation.end.kind === 'stopped' && !conversation.mustStop;
  return isWronglyStopped ? lost('harness', 'The instance refused a call that the check expects.') : observation;
}

/** Returns null if the text is not this job's report. */
export function readReport(job: Job, stdout: string): InstanceReport | null {
  try {
    const { python, job: digest, checks } = Printed.parse(JSON.parse(stdout));
    if (digest !== jobDigest(job)) return null;
    const observations = new Map<number, Observation>();
    for (const [at, packed] of checks) {
      const check = job.checks[at];
      if (!check) return null;
      observations.set(at, replay(new Conversation(job, check), packed));
    }
    return { python, observations };
  } catch {
    return null;
  }
}
