import * as z from 'zod/mini';
import { Digest } from './common.ts';
import { Fault, Observation, Runtime } from './observation.ts';

export const Status = z.enum(['passed', 'failed', 'inconclusive']);
export type Status = z.infer<typeof Status>;

export const Failure = z.enum([
  'wrong-value',
  'exception',
  'wrong-api-call',
  'wrong-sleep',
  'input-changed',
  'time',
  'memory',
  'output-limit',
  'exit',
]);
export type Failure = z.infer<typeof Failure>;

export const CheckReason = z.enum(['as-expected', ...Failure.options, ...Fault.options]);
export type CheckReason = z.infer<typeof CheckReason>;

export const CheckResult = z.strictObject({
  id: z.string(),
  status: Status,
  reason: CheckReason,
  /** Names a failure, the same on every rerun and machine. Absent on other statuses, and when withheld. */
  fingerprint: z.optional(z.string()),
  /** Absent when withheld. */
  observation: z.optional(Observation),
});
export type CheckResult = z.infer<typeof CheckResult>;

/** A task's checks, executed on one candidate. */
export const Execution = z.strictObject({
  /** The digest of the canonical JSON of the whole project: the starting files with the proposal laid over them. */
  candidate: Digest,
  runtime: Runtime,
  results: z.array(CheckResult),
});
export type Execution = z.infer<typeof Execution>;

export const Outcome = z.enum([
  'passed',
  'failed',
  'rejected',
  'truncated',
  'clarify',
  'inconclusive',
  'uncertain',
  'refused',
  'not-run',
  'error',
]);
export type Outcome = z.infer<typeof Outcome>;

/** A short code, such as `bad-syntax`. Readers accept codes that they do not know. */
export const Reason = z.string().check(z.regex(/^[a-z0-9-]{1,60}$/));
