import type { Selection, SuiteReport } from '../../../shared/formats/suite.ts';
import type { CommandOptions, CommandResult, Environment } from '../environments/environment.ts';
import type { Toolchain } from '../environments/propose.ts';
import type { Snapshot } from '../system/repository.ts';
import type { Results } from './results.ts';

/** One execution of a project's command. */
export interface RunnerJob {
  command: string;
  /** The JUnit file that the command writes, where the settings name one. */
  junit?: string;
  tree: Snapshot;
  /** Given only to a runner that can select. */
  selection?: Selection;
  /** Report the first line of each test's docstring too. */
  wantsDescriptions?: boolean;
  /** Changed data files. A runner that can see it says which source file opens each. */
  watched?: string[];
  /** Where the copy and the runner's own files stand. */
  place: Pick<Environment, 'root' | 'scratch'>;
  /** Takes each test's result. */
  results: Results;
  onProgress?(done: number, total: number | null): void;
}

/** What a runner learned, besides the tests' results. */
export type Heard = Pick<SuiteReport, 'reporter' | 'finished' | 'control' | 'outside' | 'problem'>;

/** The project's command with a reporter added. */
export interface Attachment extends Pick<CommandOptions, 'env' | 'onChannel' | 'collect'> {
  command: string;
  /** To write before it runs, by absolute path. */
  files?: Record<string, string>;
  /** `end` replaces the command's own, where the report broke a limit. */
  read(ran: CommandResult): Heard & Partial<Pick<SuiteReport, 'end'>>;
}

/** Patterns as in .gitignore. The files that a run collects count as tests too, so these need not be complete. */
export interface TestFiles {
  /** Tests, their helpers and their data. */
  tests: string[];
  settings: string[];
  /** A new file of these names would be loaded in place of the runner, or ahead of it. */
  shadows?: string[];
}

/** All that patchdesk knows of one test runner. */
export interface TestRunner {
  name: string;
  toolchain?: Toolchain;
  /** Whether it runs only what a `Selection` names. */
  canSelect: boolean;
  files: TestFiles;
  /** Install steps for a reporter that the project does not have. */
  needs?(project: Snapshot): Promise<string[]>;
  /** The command by which a project runs this runner, if it does. `isPlain` asks for one without optional tools. */
  recognise(project: Snapshot, isPlain?: boolean): Promise<string | undefined>;
  /** Whether a command that the user stated runs it. */
  isRunBy(command: string, project: Snapshot): Promise<boolean>;
  /** Changes when its reporter would make another report of the same run. Cached results depend on it. */
  version(): string;
  attach(job: RunnerJob): Promise<Attachment>;
}
