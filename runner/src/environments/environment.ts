import type { Readable } from 'node:stream';
import type { Runtime } from '../../../shared/formats/observation.ts';
import type { EnvironmentSpec, SuiteReport } from '../../../shared/formats/suite.ts';
import type { Snapshot } from '../system/repository.ts';

/** What an environment is made from. `install` sees the starting tree, and never a candidate's. */
export interface EnvironmentRequest {
  spec: EnvironmentSpec;
  start: Snapshot;
  /** The user's work tree. `host` takes from it what installing left there, such as node_modules. */
  checkout?: string;
  /** The names of this machine's variables that `host` passes on, beside those that tools need. */
  variables?: string[];
}

/** For a command that takes further orders while it runs. */
export interface Dialogue {
  /** Its standard input. */
  input: Readable;
  /** Called when its turn has come. `stop` ends it as a limit would. */
  onStart(stop: (end: CommandResult['end']) => void): void;
  onLog(bytes: Buffer): void;
}

/** Where a command can leave something, besides the project's copy, that a fresh environment would not have. */
export interface Footprint {
  folders: string[];
  /** Files that change when a limit is met. */
  counters: string[];
  /** Whether each process that it can see is its own. Otherwise those of its process group are. */
  isAlone: boolean;
}

export interface CommandOptions {
  seconds: number;
  signal?: AbortSignal;
  /** Variables to add. */
  env?: Record<string, string>;
  /** Takes what is appended to the path in `$PATCHDESK_CHANNEL`, as it arrives. The command cannot take it back. */
  onChannel?(bytes: Uint8Array): void;
  /** Files to get once the command has ended, by absolute path. */
  collect?: string[];
  /** Only where `footprintOf` gives one. */
  dialogue?: Dialogue;
}

export interface CommandResult {
  end: SuiteReport['end'];
  /** The end of its standard output and error. */
  log: string;
  /** Those of `collect` that exist as plain files. */
  files: Map<string, Uint8Array>;
  ms: number;
  /** A limit that one of its processes met, though the command exited 0. */
  ranOutOf?: 'memory' | 'processes';
}

/** A fresh, writable copy of a project with its packages, loopback only and the real clock. It runs one command. */
export interface Environment {
  /** The absolute path of the project's copy. */
  readonly root: string;
  /** The absolute path of a writable folder outside the project. */
  readonly scratch: string;
  /** Writes files, by absolute paths below `root` or `scratch`, where the project has none and had none. */
  put(files: Record<string, string | Uint8Array>): Promise<void>;
  /** Runs a shell command at `root`, ends all that it started, and gets the files that were asked for. */
  execute(command: string, options: CommandOptions): Promise<CommandResult>;
  close(): Promise<void>;
}

/** The side of a sandbox that runs projects. Its methods throw `SandboxError`. */
export interface Environments {
  /** Builds or finds the image. Cheap when repeated. */
  prepare(request: EnvironmentRequest): Promise<Runtime>;
  /** Where there is no image: a digest of what can be seen of the installed packages. It may miss a change. */
  traceOf?(request: EnvironmentRequest): Promise<string>;
  /** Makes a copy whose tracked files are exactly `tree`. At most the sandbox's `jobs` run a command at once. */
  open(request: EnvironmentRequest, tree: Snapshot): Promise<Environment>;
  /** Begins what it can of `count` further environments, as they will soon be asked for. */
  standBy?(request: EnvironmentRequest, count: number): Promise<void>;
  /** `undefined` where a copy of another tree cannot be made into one of `tree` by writing files, as it needs a build. */
  footprintOf?(request: EnvironmentRequest, tree: Snapshot): Promise<Footprint | undefined>;
  /** The patch by which the project in a ready image differs from `commit`. Empty if the image was not made from it. */
  editsInImage?(request: EnvironmentRequest, commit: string): Promise<Uint8Array>;
}
