// The package's API: load a task, check a candidate, verify evidence.
import './native-hash.ts';

export type { Answer, Answers, Problem } from '../../shared/evidence/problems.ts';
export type { EvidenceReport } from '../../shared/evidence/reports.ts';
export type { Files } from '../../shared/formats/common.ts';
export type { Observation, Runtime } from '../../shared/formats/observation.ts';
export type { CheckResult, Execution, Outcome, Status } from '../../shared/formats/result.ts';
export type { Check, Task } from '../../shared/formats/task.ts';
export { InputError } from './errors.ts';
export { type VerifyOptions, verifyPlace as verifyEvidence } from './evidence/verify.ts';
export { type CheckReport, checkCandidate } from './gate/check.ts';
export { openSandbox, type SandboxOptions } from './sandbox/open.ts';
export { type Sandbox, SandboxError } from './sandbox/sandbox.ts';
export type { LoadedTask } from './task/load.ts';
export { resolveTask as loadTask } from './task/resolve.ts';
