import * as z from 'zod/mini';
import { Digest, Time } from './common.ts';
import { Fault, Observation, Runtime } from './observation.ts';
import { SuiteExecution } from './suite.ts';

export { Reason } from './common.ts';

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

/** Why a test of a suite did not pass. A test that `varies` with the patch alone is inconclusive. */
const TestReason = z.enum(['test-failed', 'test-skipped', 'test-missing', 'test-weakened', 'tampered', 'varies']);
export const CheckReason = z.enum(['as-expected', ...Failure.options, ...Fault.options, ...TestReason.options]);
export type CheckReason = z.infer<typeof CheckReason>;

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

/** A task's checks, executed on one candidate. With a suite, `results` holds the call checks and then each test that counts. */
export const Execution = z.strictObject({
  /** The digest of the canonical JSON of the whole project: the starting files with the proposal applied. */
  candidate: Digest,
  runtime: Runtime,
  results: z.array(CheckResult),
  suite: z.optional(SuiteExecution),
  /** When the starting code was executed, if an earlier command did that and these are its cached results. */
  cachedAt: z.optional(Time),
});
export type Execution = z.infer<typeof Execution>;
