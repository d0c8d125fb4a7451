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
  /** It is one part of a split suite, so its exit status counts though it has a selection. */
  isPart?: boolean;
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

/** An execution that also measures coverage. It never gives a verdict, so it may instrument the code. */
export interface CoverageJob extends RunnerJob {
  /** The source files to measure, by their paths in `tree`. */
  sources: string[];
}

/** Lines of one source file that were executed, counted from 1 in the file as `tree` holds it. */
export interface CoveredLines {
  path: string;
  /** Each line on which an executed statement begins. Other lines of what was executed may be listed too. */
  lines: number[];
  /** The test file that executed them, and the test's id, as far as the runner can tell. */
  file?: string;
  id?: string;
}

export interface Coverage {
  /** The sources of which no line ran but those listed. For any other, the analysis makes the change raise. */
  measured: string[];
  covered: CoveredLines[];
}

export interface CoverageAttachment extends Attachment {
  /** Called after `read`. */
  readCoverage(ran: CommandResult): Coverage;
}

/** Patterns as in .gitignore. The files that a run collects count as tests too, so these need not be complete. */
export interface TestFiles {
  /** Tests, their helpers and their data. */
  tests: string[];
  settings: string[];
  /** Settings that also say how the code is built. */
  shared?: string[];
  /** A new file of these names would be loaded in place of the runner, or ahead of it. */
  shadows?: string[];
  /** Those of some source files that the project's own settings or source say are for its tests alone. */
  declared?(paths: string[], project: Snapshot): Promise<string[]>;
}

/** What a runner needs to make several runs in one process. */
export interface Staying {
  /** Whether a command does nothing but start such a runner. A narrowed run leaves out the steps that only read. */
  isAllOf(command: string, project: Snapshot, isNarrowed: boolean): Promise<boolean>;
  /** Whether its next run would load a file again. */
  reloads(path: string): boolean;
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
  /** Absent where each run needs a process of its own. */
  staying?: Staying;
  /** As `attach`, with coverage measured too. Absent where the runner has no means of its own. */
  cover?(job: CoverageJob): Promise<CoverageAttachment>;
}
