import * as z from 'zod';
import { type Ending, HttpRequest } from '../../../shared/formats/observation.ts';
import type { ExchangeStep, HttpStep } from '../../../shared/formats/task.ts';

/** The endings that a check's own process may report. It can never claim a sandbox fault. */
const Failure = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('raised'),
    phase: z.enum(['setup', 'call']),
    types: z.array(z.string().max(400)).min(1).max(100),
    message: z.string().max(32 * 1024),
    file: z.string().max(1024).optional(),
    line: z.int().optional(),
  }),
  z.strictObject({ kind: z.literal('exited'), code: z.int().min(0).max(255) }),
  z.strictObject({ kind: z.literal('limit'), limit: z.enum(['time', 'memory', 'output']) }),
]);

const Returned = z.strictObject({ kind: z.literal('returned'), value: z.string() });

const HarnessMessage = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('call'), call: z.string() }),
  z.strictObject({ kind: z.literal('request'), request: HttpRequest }),
  z.strictObject({ kind: z.literal('sleep'), seconds: z.number().nonnegative() }),
  /** Sent once before the call and once after it. */
  z.strictObject({ kind: z.literal('watched'), values: z.array(z.string()) }),
  z.strictObject({ kind: z.literal('end'), end: z.discriminatedUnion('kind', [Returned, Failure]) }),
  /** The harness aborts the check from within the candidate's call, and waits to be stopped. */
  z.strictObject({ kind: z.literal('abort'), end: Failure }),
]);
export type HarnessMessage = z.infer<typeof HarnessMessage>;

/** Reads one line from the candidate's process. Returns null if it is not a harness message. */
export function parseMessage(line: string): HarnessMessage | null {
  try {
    return HarnessMessage.safeParse(JSON.parse(line)).data ?? null;
  } catch {
    return null;
  }
}

/** The feature that a check's process says it lacks. Only a sandbox that knows of such a gap may believe it. */
export function reportedGap(end: Ending): string | undefined {
  return end.kind === 'raised' && end.types[0] === 'SandboxGap'
    ? /^[\w ,./-]{1,80}$/.exec(end.message)?.[0]
    : undefined;
}

/** Returns the answer to the harness when it makes the call that a step expects. */
export function answerToCall(step: ExchangeStep): string {
  return JSON.stringify(step.raises === undefined ? { returns: step.returns ?? 'None' } : { raises: step.raises });
}

/** Returns the answer to the harness when it makes the request that a step expects. */
export function answerToRequest(step: HttpStep): string {
  if (step.raises !== undefined) return JSON.stringify({ raises: step.raises });
  const body = step.json ?? step.body ?? '';
  // The body is handed over whole, whatever framing the recorded server used.
  const given = Object.entries(step.headers ?? {}).filter(([name]) => name.toLowerCase() !== 'transfer-encoding');
  const usual = [
    ...(step.json === undefined ? [] : [['Content-Type', 'application/json'] as const]),
    ['Content-Length', String(Buffer.byteLength(body))] as const,
  ].filter(([name]) => !given.some(([other]) => other.toLowerCase() === name.toLowerCase()));
  return JSON.stringify({ status: step.status ?? 200, headers: Object.fromEntries([...given, ...usual]), body });
}
