import * as z from 'zod/mini';
import { AgentPolicy, AgentSession, Trajectory } from './agent.ts';
import { Count, PositiveInt, Usd } from './common.ts';
import { Runtime } from './observation.ts';
import { Execution, Outcome } from './result.ts';
import { TreeChange } from './suite.ts';
import { Decision, Task } from './task.ts';
import * as v1 from './v1/run.ts';

export const Origin = z.enum([...v1.Origin.options]);
export type Origin = z.infer<typeof Origin>;
export const Approach = z.enum([...v1.Approach.options]);
export type Approach = z.infer<typeof Approach>;
export const Effort = z.enum(['minimal', 'low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof Effort>;
export const Policy = z.extend(v1.Policy, {
  reasoningEffort: z.optional(Effort),
  /** Absent where the built-in repairer asks the model. */
  agent: z.optional(AgentPolicy),
  approach: Approach,
  /** The version of the rules by which answers are read. Absent means 1. */
  reader: z.optional(z.literal([1, 2])),
  /** The seconds for which a patch that passed is run against the project's other tests. */
  wholeSuite: z.optional(z.number()),
});
export type Policy = z.infer<typeof Policy>;

/** USD for a million tokens. Without a price of their own, cached input tokens cost what others do. */
export const Rates = z.strictObject({ input: Usd, output: Usd, cached: z.optional(Usd) });
export type Rates = z.infer<typeof Rates>;

export const Usage = z.extend(v1.Usage, {
  /** The part of `input` that the provider had cached. */
  cached: z.optional(Count),
  /** What the provider says that it charged. */
  usd: z.optional(Usd),
});
export type Usage = z.infer<typeof Usage>;
export const Call = z.extend(v1.Call, {
  /** On an agent's call: its number in the journal, by which the trajectory names it. */
  id: z.optional(PositiveInt),
  usage: z.nullable(Usage),
  /** The rules by which its response was read. Absent for rules 1. */
  rules: z.optional(z.literal(2)),
  /** The price at which it was reserved and charged, since `resume` can change the plan's. Absent for rules 1. */
  price: z.optional(Rates),
  /** A setting that was sent, and that the response shows not to have held. */
  ignored: z.optional(z.literal('thinking')),
});
export type Call = z.infer<typeof Call>;
export const Transcript = z.extend(v1.Transcript, { trajectory: z.optional(Trajectory) });
export type Transcript = z.infer<typeof Transcript>;
export const Proposal = z.extend(v1.Proposal, { change: z.optional(TreeChange) });
export type Proposal = z.infer<typeof Proposal>;

export const Attempt = z.extend(v1.Attempt, {
  outcome: Outcome,
  calls: z.array(Call),
  agent: z.optional(AgentSession),
  exchange: z.optional(Transcript),
  proposal: z.nullable(Proposal),
  execution: z.nullable(Execution),
});
export type Attempt = z.infer<typeof Attempt>;

export const RunEvent = z.extend(v1.RunEvent, {});
export type RunEvent = z.infer<typeof RunEvent>;
export const Run = z.extend(v1.Run, {
  task: Task,
  origin: Origin,
  policy: Policy,
  start: z.nullable(Execution),
  attempts: z.array(Attempt).check(z.minLength(1)),
  outcome: Outcome,
  events: z.array(RunEvent),
});
export type Run = z.infer<typeof Run>;

export const AttemptSummary = z.extend(v1.AttemptSummary, {
  outcome: Outcome,
  agent: z.optional(z.pick(AgentSession, { end: true })),
  /** With `--whole-suite`: the number of other tests that it breaks, and of test files that ran and that there are. */
  wholeSuite: z.optional(z.strictObject({ broke: Count, covered: Count, files: Count })),
});
export type AttemptSummary = z.infer<typeof AttemptSummary>;
export const RunSummary = z.extend(v1.RunSummary, {
  /** The project's own test runner reported its results. */
  suite: z.optional(z.literal(true)),
  /** The agent that repaired, as `agentName` gives it. */
  agent: z.optional(z.string()),
  origin: Origin,
  approach: Approach,
  outcome: Outcome,
  attempts: z.array(AttemptSummary),
  decision: z.optional(z.strictObject({ expected: Decision, made: z.nullable(Decision) })),
});
export type RunSummary = z.infer<typeof RunSummary>;

export const SAVED_CHECKS = 'checks';

export const Plan = z.extend(v1.Plan, {
  /** Campaigns that are reported together: `SAVED_CHECKS`, or the first of those that one command started. */
  group: z.optional(z.string()),
  origin: Origin,
  policy: Policy,
  runtimes: z.array(Runtime),
  price: z.nullable(Rates),
  /** `answers` counts a run's recorded answers, where the policy allows several attempts. */
  runs: z.array(z.extend(v1.Plan.shape.runs.def.element, { answers: z.optional(Count) })),
});
export type Plan = z.infer<typeof Plan>;
