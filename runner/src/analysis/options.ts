import type { Analysis } from '../../../shared/formats/analysis.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';

const MOST_REPLAY_SECONDS = 3600;

export interface AnalysisOptions {
  /** Absent means 30, or twice the suite's time. */
  seconds?: number;
  /** How many tries the sandbox runs at once. */
  jobs: number;
  /** Whether inputs that no test gave may run. */
  mayInvent: boolean;
  cache?: boolean;
  signal?: AbortSignal;
}

/** Each is the flag of `check` by the same name. */
export interface AnalysisFlags {
  /** The budget of the analysis that follows a pass. 0 turns it off. Absent means 30, or twice the suite's time. */
  analysisSeconds?: number;
  /** On `host`, call changed functions with inputs that no test gave. A sandbox always does. */
  inventInputs?: boolean;
}

/** `undefined` where the analysis is turned off. */
export function analysisOn(
  sandbox: Sandbox,
  { analysisSeconds: seconds, inventInputs }: AnalysisFlags,
): AnalysisOptions | undefined {
  const mayInvent = sandbox.name !== 'host' || inventInputs === true;
  return seconds === 0 ? undefined : { seconds, jobs: sandbox.jobs, mayInvent };
}

/** A replay may be on a slower machine, so it gets twice the recorded budget. */
export function analysisAgain(sandbox: Sandbox, recorded: Analysis | undefined): AnalysisOptions | undefined {
  return recorded && analysisOn(sandbox, { analysisSeconds: Math.min(2 * recorded.seconds, MOST_REPLAY_SECONDS) });
}
