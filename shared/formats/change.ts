import * as z from 'zod/mini';
import { Analysis } from './analysis.ts';
import { Count, Files, Id, Time } from './common.ts';
import { Runtime } from './observation.ts';
import { Reason } from './result.ts';
import { GitId, Suite, SuiteTry } from './suite.ts';

const Names = z.array(z.string());

/** Rules 1 judged the gates that format 2 stored as runs. `judgeChange` holds rules 2. */
export const GATE_RULES = 2;

/** What the person who ran the gate accepted or demanded. */
export const Choices = z.strictObject({
  acceptTestChanges: z.boolean(),
  /** Texts, one of which the id of each accepted test contains. */
  acceptTests: Names,
  allowFailing: z.boolean(),
  /** The environment already holds the head's dependencies. */
  assumeInstalled: z.boolean(),
  requireFix: z.boolean(),
  requireTested: z.optional(z.literal(true)),
});
export type Choices = z.infer<typeof Choices>;

/** The trees that were tried. Several are the same where the change leaves the code or the tests alone. */
export const ChangeTrees = z.strictObject({
  base: GitId,
  head: GitId,
  /** The base's tests on the head's code, and the head's tests on the base's code. */
  baseTestsOnHead: GitId,
  headTestsOnBase: GitId,
  /** The head with the base's runner settings and scripts. */
  baseSettingsOnHead: z.optional(GitId),
  /** The head's tests on the base's code, which has gained the head's new names, with the new functions emptied. */
  newNamesOnBase: z.optional(GitId),
  /** The head with the bodies of its new functions emptied. */
  emptied: z.optional(GitId),
});
export type ChangeTrees = z.infer<typeof ChangeTrees>;

export const ChangeOutcome = z.enum(['passed', 'failed', 'inconclusive', 'error']);
export type ChangeOutcome = z.infer<typeof ChangeOutcome>;

/** A test that counts, with its verdict. */
export const TestVerdict = z.strictObject({
  id: z.string(),
  status: z.enum(['passed', 'failed', 'inconclusive']),
  reason: Reason,
});
export type TestVerdict = z.infer<typeof TestVerdict>;

/** What follows from the tries. docs/gate.md says what each list holds. */
export const ChangeFindings = z.strictObject({
  outcome: ChangeOutcome,
  reason: Reason,
  fixed: Names,
  added: Names,
  regressed: Names,
  expectationsChanged: Names,
  weakened: Names,
  /** Those of the last two lists that a person accepted. */
  accepted: Names,
  flaky: Names,
  alreadyFailing: Names,
  removed: Names,
});
export type ChangeFindings = z.infer<typeof ChangeFindings>;

/** A gated change: a base against a head. It has no task, campaign or model, and enters no model's figures. */
export const Change = z.strictObject({
  id: Id,
  /** The project's address or name. */
  repository: z.string(),
  title: z.string(),
  author: z.string(),
  base: GitId,
  /** `null` for uncommitted work. */
  head: z.nullable(GitId),
  /** The files of uncommitted work that its last commit lacks. */
  untracked: z.optional(Names),
  /** The version of patchdesk that gated it. */
  runner: z.string(),
  startedAt: Time,
  finishedAt: Time,
  rules: z.literal([1, GATE_RULES]),
  suite: z.omit(Suite, { gate: true, benchmark: true, whole: true }),
  /** Patterns of the paths that no copy held. */
  exclude: z.optional(Names),
  choices: Choices,
  runtime: Runtime,
  /** As `git diff --binary` writes it, with the touched files' texts. Binary and very large ones are in `patch` alone. */
  diff: z.strictObject({ patch: z.string(), before: Files, after: Files }),
  trees: ChangeTrees,
  /** The changed paths that hold tests, their data or the runner's settings. */
  testPaths: Names,
  /** Of the tests that fail on the base and on the head, those whose own source the change edits. */
  editedTests: Names,
  /** Files whose change alters what would be installed, and whether the head's were installed. */
  dependencies: z.optional(z.strictObject({ files: Names, installed: z.boolean() })),
  tries: z.array(SuiteTry),
  findings: ChangeFindings,
  checks: z.array(TestVerdict),
  analysis: z.optional(Analysis),
});
export type Change = z.infer<typeof Change>;

/** What the index and the lists know of a change. */
export const ChangeSummary = z.extend(
  z.pick(Change, { id: true, repository: true, title: true, author: true, base: true, head: true, finishedAt: true }),
  {
    outcome: ChangeOutcome,
    reason: Reason,
    passed: Count,
    total: Count,
    fixed: Count,
    regressed: Count,
    /** With an analysis: the changes that are untested or never run, and those of them for which an input matters. */
    unchecked: z.optional(Count),
    differences: z.optional(Count),
  },
);
export type ChangeSummary = z.infer<typeof ChangeSummary>;
