// The package's API: gate a change, load a task, check a candidate, verify evidence.
import './system/native-hash.ts';

export type { Answer, Answers, Problem } from '../../shared/evidence/problems.ts';
export type { EvidenceReport } from '../../shared/evidence/reports.ts';
export type { Change, ChangeFindings, TestVerdict } from '../../shared/formats/change.ts';
export type { Files } from '../../shared/formats/common.ts';
export type { Observation, Runtime } from '../../shared/formats/observation.ts';
export type { CheckResult, Execution, Outcome, Status } from '../../shared/formats/result.ts';
export type { Check, Task } from '../../shared/formats/task.ts';
export { checkCandidate } from './checking/check.ts';
export type { CheckReport } from './checking/report.ts';
export { type GateResult, gate } from './gate/gate.ts';
export type { GateControls, GateOptions } from './gate/options.ts';
export { type VerifyOptions, verifyPlace as verifyEvidence } from './publish/verify.ts';
export { openSandbox, type SandboxOptions } from './sandbox/open.ts';
export { type Sandbox, SandboxError } from './sandbox/sandbox.ts';
export { InputError } from './system/errors.ts';
export type { ProgressEvent } from './system/events.ts';
export type { LoadedTask } from './tasks/load.ts';
export { resolveTask as loadTask } from './tasks/resolve.ts';
