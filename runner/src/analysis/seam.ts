import type { Search } from '../../../shared/formats/analysis.ts';
import type { Selection } from '../../../shared/formats/suite.ts';
import type { SuiteRunner } from '../suites/tries.ts';
import type { Snapshot } from '../system/repository.ts';

/** An `untested` or `not-run` change, of which the search should tell whether it alters behaviour. */
export interface Suspect {
  /** Its place in the plan, which its `Search` names. */
  change: number;
  /** From the repository's root. */
  path: string;
  /** The first and the last of the head's lines. Where it only takes lines out, the place where they stood. */
  lines: [number, number];
  /** Its text in the base and in the head. */
  before: string;
  after: string;
  /** The head with this change undone, along with those that cannot stand without it. */
  without: Snapshot;
  /** No test executes it, though tests may call the function around it, or that function's callers. */
  isRun: boolean;
  /** The tests that execute it. Absent where they are not known, or there are none. */
  tests?: Selection;
}

export interface DifferenceJob {
  head: Snapshot;
  /** The code from before the patch. An input on which it agrees with the head shows no difference. */
  base: Snapshot;
  /** In any language: the search passes over what it cannot read. */
  suspects: Suspect[];
  /**
   * The suite's environment. `run(tree, { seconds, selection, attach })` runs the tests, with whatever `attach` adds to
   * the runner's attachment, and `within(tree, use)` lends a fresh copy for any other command.
   */
  suite: Pick<SuiteRunner, 'run' | 'within' | 'suite' | 'runtime' | 'repository'>;
  /** How long the whole suite took on the head. */
  suiteMs: number;
  /** Whether inputs that no test gave may run. On `host` they do only when asked for. */
  mayInvent: boolean;
  /** By `performance.now()`. The search returns what it has by then. */
  deadline: number;
  /** Aborted when the user stops the gate, and shortly after the deadline. */
  signal: AbortSignal;
}

/** Gives at most one search for each suspect. */
export type FindDifferences = (job: DifferenceJob) => Promise<Search[]>;
