import * as z from 'zod/mini';
import { Analysis } from './analysis.ts';
import { Digest, Reason } from './common.ts';
import { Fault } from './observation.ts';

/** The id of a git commit, tree or blob. */
export const GitId = z.string().check(z.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'must be a full git hash'));
const Names = z.array(z.string());

/** A ready `image`, or a `base` on which `install` runs once, with a network, on the starting code. */
export const EnvironmentSpec = z.strictObject({
  image: z.optional(z.string()),
  base: z.optional(z.string()),
  install: z.optional(Names),
});
export type EnvironmentSpec = z.infer<typeof EnvironmentSpec>;

/** Format 2 stored a gated change as a run of a task with these choices. */
export const Gate = z.strictObject({ acceptTestChanges: z.boolean(), requireFix: z.boolean() });
export type Gate = z.infer<typeof Gate>;

/** The part of a task's terms that says how the project's own tests are run. */
export const Suite = z.strictObject({
  /** A shell command, run at the project's root. */
  command: z.string(),
  /** On a gated change: each tree's own files gave its command, whole or `plain`. `command` is then the base's. */
  proposed: z.optional(z.enum(['own', 'plain'])),
  /** On a gated change: the package of a monorepo, in whose folder the command runs. */
  folder: z.optional(z.string()),
  /** The name of the test runner. Absent means `junit` where there is such a file, and else `python`. */
  runner: z.optional(z.string()),
  /** The JUnit file that the command writes. */
  junit: z.optional(z.string()),
  /** The ids of tests that may fail on both sides of a gated change. */
  knownFailures: z.optional(Names),
  /** Patterns as in .gitignore. Absent means tests, their data and the runner's settings. */
  protect: z.optional(Names),
  /** The names of this machine's variables that the command gets on `host`. */
  env: z.optional(Names),
  /** Only tests whose id contains one of these count. */
  only: z.optional(Names),
  seconds: z.number().check(z.positive()),
  environment: EnvironmentSpec,
  gate: z.optional(Gate),
  /** Its tests are listed as SWE-bench lists them, and patches are accepted as by that benchmark's harness. */
  benchmark: z.optional(z.literal('swebench')),
  /** For `--whole-suite`: a command that runs the test file in `$1`, and patterns of all such files. */
  whole: z.optional(z.strictObject({ command: z.string(), files: Names })),
});
export type Suite = z.infer<typeof Suite>;

export const Project = z.strictObject({ commit: GitId, exclude: z.optional(Names) });
export type Project = z.infer<typeof Project>;

/** SWE-bench's two lists, in the words of its log parsers. */
export const ListedTests = z.strictObject({ failToPass: Names, passToPass: Names });
export type ListedTests = z.infer<typeof ListedTests>;

/** The part of a suite task that sealing withholds. The reference decides what must pass, so its digest is here. */
export const HiddenSuite = z.strictObject({
  testsPatch: z.optional(z.string()),
  mustPass: z.optional(Names),
  listed: z.optional(ListedTests),
  reference: z.optional(Digest),
});
export type HiddenSuite = z.infer<typeof HiddenSuite>;

/** Narrows what a command runs. A test runs only if it meets every part. Not every runner can be narrowed. */
export const Selection = z.strictObject({
  files: z.optional(Names),
  exceptFiles: z.optional(Names),
  ids: z.optional(Names),
  /** Texts, one of which the id contains. */
  containing: z.optional(Names),
});
export type Selection = z.infer<typeof Selection>;

/** `xfailed` is an expected failure. An error in a fixture or a subtest is `failed`. */
export const TEST_STATUSES = ['passed', 'failed', 'skipped', 'xfailed'] as const;
export type TestStatus = (typeof TEST_STATUSES)[number];

/** The ids of one file's tests, by status. An id stands once in a report, with the worst status that it got. */
export const TestFile = z.strictObject({
  /** From the project's root. Empty where the runner names no file. */
  path: z.string(),
  ms: z.number(),
  passed: z.optional(Names),
  failed: z.optional(Names),
  skipped: z.optional(Names),
  xfailed: z.optional(Names),
  /** The first line of each test's docstring, which Django's ids in SWE-bench may be. */
  described: z.optional(z.array(z.strictObject({ id: z.string(), text: z.string() }))),
  /** Those of `failed` that failed because a name or a module is missing. */
  lacking: z.optional(Names),
  /** Its tests stand among the project's own code, as doctests do. */
  inline: z.optional(z.literal(true)),
  /** The file could not be imported or collected. */
  broken: z.optional(z.literal(true)),
});
export type TestFile = z.infer<typeof TestFile>;

/** What one execution of the suite's command reported. None of it is read from printed text. */
export const SuiteReport = z.strictObject({
  end: z.discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('exited'), code: z.int() }),
    z.strictObject({ kind: z.literal('limit'), limit: z.enum(['time', 'memory', 'output', 'processes']) }),
    z.strictObject({ kind: z.literal('fault'), fault: Fault, detail: z.string() }),
  ]),
  /** `null` when no reporter was heard from. */
  reporter: z.nullable(z.string()),
  /** The reporter saw the runner reach its end, or the JUnit file was read whole. */
  finished: z.boolean(),
  /** How the test that must fail was reported. `null` for JUnit, which has none. */
  control: z.nullable(z.enum(['failed', 'passed', 'missing'])),
  /** Modules of the project that were loaded from outside the tree under test. */
  outside: z.optional(Names),
  /** Why there is no whole report, with the way out. */
  problem: z.optional(z.string()),
  files: z.array(TestFile),
  /** The changed data files that were opened, each with the source file that opened it. Records leave it out. */
  reads: z.optional(z.array(z.strictObject({ path: z.string(), by: z.string() }))),
  /** What the runner said of failed tests, by id, and of broken files, by path. Bounded in size and number. */
  outputs: z.array(z.strictObject({ id: z.string(), text: z.string() })),
  /** The end of what the command printed. It is shown, and never judged. */
  log: z.string(),
  ms: z.number(),
});
export type SuiteReport = z.infer<typeof SuiteReport>;

/** One recorded execution: the tree that it ran on, how it was narrowed, and its report. */
export const SuiteTry = z.extend(SuiteReport, {
  tree: GitId,
  selection: z.optional(Selection),
  /** On a try of `--whole-suite`, which decides no verdict: the one test file that it ran. */
  file: z.optional(z.string()),
  /** The number of containers over which it was split by file. */
  shards: z.optional(z.int()),
  /** It was taken from this machine's cache of starting results. */
  cached: z.optional(z.literal(true)),
});
export type SuiteTry = z.infer<typeof SuiteTry>;

/** The trees that a verdict is about. Two of them are the same where the patch leaves the code or the tests alone. */
export const SuiteTrees = z.strictObject({
  /** The starting code with the trusted tests: the task's, or the base's. */
  start: GitId,
  /** The candidate's code with the trusted tests. */
  patched: GitId,
  /** A task's reference with the trusted tests. */
  reference: z.optional(GitId),
  /** In the gate: the head's tests on the head's code, and on the base's. */
  head: z.optional(GitId),
  headTestsOnBase: z.optional(GitId),
});
export type SuiteTrees = z.infer<typeof SuiteTrees>;

/** The allowance of `--whole-suite`, and the number of test files in the project. */
export const WholeSuite = z.strictObject({ seconds: z.number(), files: z.int() });
export type WholeSuite = z.infer<typeof WholeSuite>;

export const WholeFindings = z.strictObject({
  /** Tests outside the verdict that pass with the reference and fail with the patch. */
  broke: Names,
  /** The number of test files that ran to their end, and of other tests that passed in them. */
  covered: z.int(),
  passed: z.int(),
  /** Files that were begun and could not be compared. */
  unfinished: Names,
});
export type WholeFindings = z.infer<typeof WholeFindings>;

/** What follows from the tries. It names tests and files only, so it is published even when sealed. */
export const SuiteFindings = z.strictObject({
  outcome: z.enum(['passed', 'failed', 'inconclusive', 'error']),
  reason: Reason,
  fixed: Names,
  regressed: Names,
  /** Regressions that the patch's own edits to the tests hide. */
  weakened: Names,
  flaky: Names,
  alreadyFailing: Names,
  /** Tests of the base that still pass on the head's code, and that the head no longer runs. */
  removed: Names,
  /** Listed ids that do not count, as the reference does not produce them either. */
  dropped: z.optional(Names),
  /** Listed ids that fail with the reference. */
  referenceFails: z.optional(Names),
  whole: z.optional(WholeFindings),
});
export type SuiteFindings = z.infer<typeof SuiteFindings>;

/** Under these rules a listed test that the reference skips may not fail. Under the first, it did not count at all. */
export const BENCHMARK_RULES = 2;

/** The suite's part of an execution. The tries on the starting code and the reference are in the run's `start`. */
export const SuiteExecution = z.strictObject({
  trees: SuiteTrees,
  /** On the start of a benchmark's task: the rules that judge the whole run. Absent means the first. */
  rules: z.optional(z.literal(BENCHMARK_RULES)),
  /** Protected paths that the patch changed. The trusted tests ran without those changes. */
  setAside: Names,
  /** Files of the patch that declare dependencies, and whether the environment was installed from them. */
  dependencies: z.optional(z.strictObject({ files: Names, installed: z.boolean() })),
  /** Why a benchmark's task could not be made ready, such as a missing image. Then nothing ran, and no tree is known. */
  unprepared: z.optional(z.strictObject({ reason: Reason, detail: z.string() })),
  whole: z.optional(WholeSuite),
  findings: SuiteFindings,
  /** Absent when withheld. */
  tries: z.optional(z.array(SuiteTry)),
  /** Of a patch that passed. It is withheld with the tries, as its inputs come from the tests. */
  analysis: z.optional(Analysis),
});
export type SuiteExecution = z.infer<typeof SuiteExecution>;

/** A change to a project's tree. Its proposal's `files` hold the new text of the touched files. */
export const TreeChange = z.strictObject({
  /** As `git diff --binary` writes it. */
  patch: z.string(),
  /** The earlier text of the touched files. Binary and very large ones are in the patch alone. */
  before: z.record(z.string(), z.string()),
  /** The commit that it came from, if any. */
  commit: z.optional(GitId),
  /** How a patch that did not fit exactly was applied. */
  fuzz: z.optional(z.string()),
});
export type TreeChange = z.infer<typeof TreeChange>;
