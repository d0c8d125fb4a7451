import * as z from 'zod/mini';
import { Time } from './common.ts';
import { Fault, Observation, Runtime } from './observation.ts';
import { SuiteExecution } from './suite.ts';
import * as v1 from './v1/result.ts';

export { Reason } from './v1/result.ts';

export const Status = z.enum([...v1.Status.options]);
export type Status = z.infer<typeof Status>;
export const Failure = z.enum([...v1.Failure.options]);
export type Failure = z.infer<typeof Failure>;
/** Why a test of a suite did not pass. A test that `varies` with the patch alone is inconclusive. */
const TestReason = z.enum(['test-failed', 'test-skipped', 'test-missing', 'test-weakened', 'tampered', 'varies']);
export const CheckReason = z.enum(['as-expected', ...Failure.options, ...Fault.options, ...TestReason.options]);
export type CheckReason = z.infer<typeof CheckReason>;
export const Outcome = z.enum([...v1.Outcome.options]);
export type Outcome = z.infer<typeof Outcome>;

export const CheckResult = z.extend(v1.CheckResult, {
  status: Status,
  reason: CheckReason,
  observation: z.optional(Observation),
});
export type CheckResult = z.infer<typeof CheckResult>;
/** With a suite, `results` holds the call checks and then each test that counts. */
export const Execution = z.extend(v1.Execution, {
  runtime: Runtime,
  results: z.array(CheckResult),
  suite: z.optional(SuiteExecution),
  /** When the starting code was executed, if an earlier command did that and these are its cached results. */
  cachedAt: z.optional(Time),
});
export type Execution = z.infer<typeof Execution>;
