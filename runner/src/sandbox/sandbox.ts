import type { Files } from '../../../shared/formats/common.ts';
import type { Observation, Runtime } from '../../../shared/formats/observation.ts';
import type { ExchangeStep, HttpStep, Limits } from '../../../shared/formats/task.ts';
import type { Environments } from '../environments/environment.ts';

/** The part of a check that enters the candidate's process. It holds nothing that the check expects. */
export interface CheckInput {
  /** Python statements, run in order in one namespace. */
  setup: string[];
  call?: string;
  run?: string;
  stdin?: string;
  /** Variables whose values are reported before and after the call. */
  watch: string[];
  /** Signatures of the methods of `api`. */
  api?: string[];
  /** Where sleep is not free, the seconds asked for count against the time limit, even when they are skipped. */
  freeSleep: boolean;
  /** `real` is the machine's clock. A `still` one is not moved by reading it, so that a computed sleep is exact. */
  clock?: 'real' | 'still';
}

/** The other side of a check's API calls and HTTP requests. It stays outside the candidate's process. */
export interface Script {
  exchange: ExchangeStep[];
  /** Absent when the check plays no server: a connection then fails as it does with no network. */
  http?: HttpStep[];
}

export interface Job {
  files: Files;
  /** More files, in base64. */
  binary?: Files;
  limits: Limits;
  /** The task's own image. */
  image?: string;
  checks: { input: CheckInput; script: Script }[];
}

/** Where a remote sandbox keeps a job's operation, so that no crash makes it start one twice. */
export interface OperationLog {
  /** `unknown`: a spawn was sent and its reply never stored. `null`: none was sent. */
  recall(): { id: string } | 'unknown' | null;
  sending(): void;
  started(id: string): void;
}

export interface ExecuteOptions {
  signal?: AbortSignal;
  operation?: OperationLog;
  /** Hears of a check as it ends, by its place in the job. A sandbox that reports only whole jobs never calls it. */
  onObserved?(at: number, observation: Observation): void;
}

/** The side of a sandbox that runs checks of calls. */
export interface Calls {
  /** Makes the sandbox ready for an image, or for its default. Cheap when repeated. Throws `SandboxError`. */
  prepare(image?: string): Promise<Runtime>;
  /**
   * Returns one observation for each check, in order. A check that could not be observed ends in a `fault`.
   * Throws `SandboxError` when the sandbox itself is unusable.
   */
  execute(job: Job, options?: ExecuteOptions): Promise<Observation[]>;
}

/** A back end. It has each of the two sides that it can serve. */
export interface Sandbox {
  readonly name: Runtime['sandbox'];
  /** How many checks it runs at once. Callers may submit any number of jobs. */
  readonly jobs: number;
  /** Absent where the sandbox cannot run checks of calls. */
  readonly calls?: Calls;
  /** Absent where the sandbox cannot run a project's own tests. */
  readonly environments?: Environments;
  close(): Promise<void>;
}

/** The sandbox cannot run checks. This is never the candidate's fault. */
export class SandboxError extends Error {
  constructor(
    /** A reason code, such as `engine-down` or `image-missing`. */
    readonly reason: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Throws `SandboxError` where the sandbox cannot run checks of calls. */
export function callsOf(sandbox: Sandbox): Calls {
  if (sandbox.calls) return sandbox.calls;
  throw new SandboxError(
    'unsupported',
    `--sandbox ${sandbox.name} runs only a project's own tests. Checks of calls need --sandbox wasm or --sandbox docker.`,
  );
}

/** Throws `SandboxError` where the sandbox cannot run a project's own tests. */
export function environmentsOf(sandbox: Sandbox): Environments {
  if (sandbox.environments) return sandbox.environments;
  throw new SandboxError(
    'no-suites',
    `The ${sandbox.name} sandbox cannot run a project's own tests. Use --sandbox docker or queue; ` +
      'check, init and validate also take --sandbox host, which isolates nothing.',
  );
}
