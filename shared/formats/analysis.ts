import * as z from 'zod/mini';
import { Count, NonNegative, PositiveInt, Reason } from './common.ts';

const Names = z.array(z.string());
/** Places in the analysis's `plan`, which are also those in its `changes`. */
const Places = z.array(Count);

/** A run of changed lines outside the tests, as it was read from the diff. */
export const PlannedChange = z.strictObject({
  path: z.string(),
  /** The first and the last of the head's lines. */
  lines: z.tuple([PositiveInt, PositiveInt]),
  /** It only takes lines out, and `lines` is the place where they stood. */
  removed: z.optional(z.literal(true)),
  /** Why it needs no try, or can have none. */
  untried: z.optional(z.enum(['cosmetic', 'does-not-parse', 'dependency'])),
  /** It only declares what these changes use, as an import does, and so has the best of their statuses. */
  serves: z.optional(Places),
});
export type PlannedChange = z.infer<typeof PlannedChange>;

/** Puts `text` in place of the head's characters from `start` to `end`, or else the base's file in place of the head's. */
export const Edit = z.strictObject({
  path: z.string(),
  splice: z.optional(z.strictObject({ start: Count, end: Count, text: z.string() })),
});
export type Edit = z.infer<typeof Edit>;

/** A small fault, put into a changed line. */
export const Mutation = z.strictObject({ line: PositiveInt, from: z.string(), to: z.string() });
export type Mutation = z.infer<typeof Mutation>;

/** What one execution of the suite showed of the tests that pass on the head. */
export const Seen = z.strictObject({
  /** `finished`, or why not: `time`, `memory`, `output-limit`, `command-failed`, `sandbox-lost` and the like. */
  end: Reason,
  passed: Count,
  /** Tests that failed for what the code does. A long list is cut. */
  failed: Names,
  /** The number of tests that failed for a missing name, did not load, or did not run. */
  unreached: Count,
  /** On `coverage`: those of its changes that were executed. */
  reached: z.optional(Places),
  ms: NonNegative,
  cached: z.optional(z.literal(true)),
});
export type Seen = z.infer<typeof Seen>;

/** One execution of the suite, on the head with some edits. */
export const AnalysisTry = z.extend(Seen, {
  /**
   * `empty` undoes what a change does, and keeps the names that it declares. `undo-all` undoes several that no test
   * executes. `control` edits nothing.
   */
  kind: z.enum(['undo', 'empty', 'undo-all', 'control', 'coverage', 'raise', 'mutant']),
  /** The changes that it is about. An undoing is about the first, and takes the others along. */
  changes: Places,
  edits: z.array(Edit),
  /** The place in `selections` of the tests that it ran. Absent means the whole suite. */
  selection: z.optional(Count),
  mutation: z.optional(Mutation),
});
export type AnalysisTry = z.infer<typeof AnalysisTry>;

/** A call whose result the change alters. */
export const Difference = z.strictObject({
  call: z.string(),
  without: z.string(),
  with: z.string(),
  /** The same as a test to paste. */
  test: z.optional(z.string()),
});
export type Difference = z.infer<typeof Difference>;

/** The search for a difference that one change makes. Finding none proves nothing. */
export const Search = z.strictObject({
  change: Count,
  inputs: Count,
  difference: z.optional(Difference),
  /** What could not be recorded or compared. */
  note: z.optional(z.string()),
});
export type Search = z.infer<typeof Search>;

export const ChangeStatus = z.enum(['tested', 'untested', 'not-run', 'cosmetic', 'unknown']);
export type ChangeStatus = z.infer<typeof ChangeStatus>;

/** What the tests show of one change. docs/analysis.md explains each field. */
export const AnalysedChange = z.extend(z.pick(PlannedChange, { path: true, lines: true, removed: true }), {
  status: ChangeStatus,
  /** On `tested`: tests that fail with it undone, and whether the base had them, the patch wrote them, or both. */
  tests: z.optional(Names),
  noticedBy: z.optional(z.enum(['old', 'own', 'both'])),
  /** It was emptied, as undoing it left a name missing. */
  emptied: z.optional(z.literal(true)),
  /** The changes from which it cannot stand apart. */
  together: z.optional(Places),
  /** On `unknown`. */
  cause: z.optional(Reason),
  survivors: z.optional(z.array(Mutation)),
  /** The other mutants: those that a test caught, and those that did not build or did not end, with the cause. */
  caught: z.optional(Count),
  undecided: z.optional(z.array(z.extend(Mutation, { cause: Reason }))),
  difference: z.optional(Difference),
  /** How many inputs the search for a difference tried, and what it could not do. */
  inputs: z.optional(Count),
  note: z.optional(z.string()),
});
export type AnalysedChange = z.infer<typeof AnalysedChange>;

/** Which parts of a patch the tests could have objected to. `judgeAnalysis` computes `changes` from the rest. */
export const Analysis = z.strictObject({
  /** The budget, and the time that was spent. */
  seconds: NonNegative,
  ms: NonNegative,
  plan: z.array(PlannedChange),
  /** The tries ran the project's tests without the linters and coverage floors of its command. */
  plain: z.optional(z.literal(true)),
  /** Sets of tests, by their files and, where only some of those ran, their ids. A `guess` may lack one that matters. */
  selections: z.array(z.strictObject({ files: Names, ids: z.optional(Names), guess: z.optional(z.literal(true)) })),
  tries: z.array(AnalysisTry),
  searches: z.array(Search),
  changes: z.array(AnalysedChange),
});
export type Analysis = z.infer<typeof Analysis>;

/** What the statuses are computed from. */
export type TriedAnalysis = Pick<Analysis, 'plan' | 'selections' | 'tries' | 'searches'>;
