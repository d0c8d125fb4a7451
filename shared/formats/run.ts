import * as z from 'zod/mini';
import { AgentPolicy, AgentSession, Trajectory } from './agent.ts';
import { Count, Digest, Files, Id, NonNegative, PositiveInt, Reason, Time, Usd } from './common.ts';
import { Runtime } from './observation.ts';
import { Execution, Outcome } from './result.ts';
import { TreeChange } from './suite.ts';
import { Decision, Task } from './task.ts';

export const Origin = z.enum(['live', 'replay', 'imported', 'reference', 'scripted']);
export type Origin = z.infer<typeof Origin>;

export const Approach = z.enum(['single', 'sample', 'correct']);
export type Approach = z.infer<typeof Approach>;

export const Effort = z.enum(['minimal', 'low', 'medium', 'high', 'xhigh', 'max']);
export type Effort = z.infer<typeof Effort>;

/** How a run calls its model. `null` marks a setting that was not sent, or that does not apply to recorded answers. */
export const Policy = z.strictObject({
  approach: Approach,
  samples: PositiveInt,
  corrections: Count,
  feedback: z.enum(['types', 'exceptions', 'counts']),
  maxOutputTokens: z.nullable(PositiveInt),
  temperature: z.nullable(z.number()),
  thinking: z.nullable(z.enum(['on', 'off'])),
  timeoutSeconds: z.nullable(z.number().check(z.positive())),
  /** The version of the prompt template. */
  prompt: PositiveInt,
  reasoningEffort: z.optional(Effort),
  /** Absent where the built-in repairer asks the model. */
  agent: z.optional(AgentPolicy),
  /** The version of the rules by which answers are read. Absent means 1. */
  reader: z.optional(z.literal([1, 2])),
  /** The seconds for which a patch that passed is run against the project's other tests. */
  wholeSuite: z.optional(z.number()),
  /** The budget for the analysis of a patch that passed a suite task. */
  analysisSeconds: z.optional(z.number()),
});
export type Policy = z.infer<typeof Policy>;

/** USD for a million tokens. Without a price of their own, tokens that a cache gives or takes cost what others do. */
export const Rates = z.strictObject({ input: Usd, output: Usd, cached: z.optional(Usd), written: z.optional(Usd) });
export type Rates = z.infer<typeof Rates>;

export const Usage = z.strictObject({
  input: Count,
  output: Count,
  reasoning: z.nullable(Count),
  /** The part of `input` that the provider had cached. */
  cached: z.optional(Count),
  /** The part of `input` that it wrote to its cache, and the part of that which it keeps for an hour. */
  written: z.optional(Count),
  writtenLong: z.optional(Count),
  /** What the provider says that it charged. */
  usd: z.optional(Usd),
});
export type Usage = z.infer<typeof Usage>;

/** One request to a provider. `null` means not measured, never zero. */
export const Call = z.strictObject({
  at: Time,
  ms: z.nullable(NonNegative),
  status: z.nullable(z.int()),
  /** `answered`, or why the request gave no reply. */
  reason: Reason,
  requestId: z.nullable(z.string()),
  finishReason: z.nullable(z.string()),
  usage: z.nullable(Usage),
  reservedUsd: z.nullable(Usd),
  /** What the budget counts: usage at the stated price, or the reservation when usage is unknown. An estimate. */
  chargedUsd: z.nullable(Usd),
  /** On an agent's call: its number in the journal, by which the trajectory names it. */
  id: z.optional(PositiveInt),
  /** The provider's API that it called, `responses` or `messages`. Absent means chat completions. */
  protocol: z.optional(z.string()),
  /** The rules by which its response was read. Absent for rules 1. */
  rules: z.optional(z.literal([2, 3])),
  /** The price at which it was reserved and charged, since `resume` can change the plan's. Absent for rules 1. */
  price: z.optional(Rates),
  /** A setting that was sent, and that the response shows not to have held. */
  ignored: z.optional(z.literal('thinking')),
});
export type Call = z.infer<typeof Call>;

/** The request and reply of one attempt. A correction's can quote hidden checks, so sealing withholds them. */
export const Transcript = z.strictObject({
  /** The exact request body. `null` for a recorded answer. */
  request: z.nullable(z.string()),
  /** The raw reply. `null` when none arrived, or when the proposal came as files. */
  reply: z.nullable(z.string()),
  /** `chat-completion`: a provider's response body. `text`: the model's words alone. */
  replyFormat: z.enum(['chat-completion', 'text']),
  /** The model's own account of its patch: a claim, not a finding. */
  summary: z.optional(z.string()),
  question: z.optional(z.string()),
  /** The cause of the attempt's outcome in a sentence, where no check gives it. */
  detail: z.optional(z.string()),
  trajectory: z.optional(Trajectory),
});
export type Transcript = z.infer<typeof Transcript>;

export const Proposal = z.strictObject({
  /** The whole new text of each changed file. Empty when the code is unchanged. */
  files: Files,
  /** The rule by which it was read out of the reply. */
  rule: Reason,
  change: z.optional(TreeChange),
});
export type Proposal = z.infer<typeof Proposal>;

export const Attempt = z.strictObject({
  /** From 1. */
  number: PositiveInt,
  kind: z.enum(['answer', 'correction']),
  outcome: Outcome,
  reason: Reason,
  /** Every request made for it, refused ones first. Empty for a recorded answer. */
  calls: z.array(Call),
  /** Absent when withheld. */
  exchange: z.optional(Transcript),
  proposal: z.nullable(Proposal),
  execution: z.nullable(Execution),
  agent: z.optional(AgentSession),
});
export type Attempt = z.infer<typeof Attempt>;

export const RunEvent = z.strictObject({ at: Time, type: Reason, attempt: z.optional(PositiveInt) });
export type RunEvent = z.infer<typeof RunEvent>;

/** The whole record of one run. A bundle stores it as several files. */
export const Run = z.strictObject({
  id: Id,
  campaign: Id,
  task: Task,
  origin: Origin,
  /** The model's id, or the name of a model-free baseline. */
  model: z.string(),
  provider: z.nullable(z.string()),
  policy: Policy,
  /** The version of patchdesk that made it. */
  runner: z.string(),
  startedAt: Time,
  finishedAt: Time,
  /** The checks on the starting code. `null` when they could not be run. */
  start: z.nullable(Execution),
  attempts: z.array(Attempt).check(z.minLength(1)),
  outcome: Outcome,
  /** Why no further attempt was made. */
  stop: Reason,
  events: z.array(RunEvent),
  /** On a later verification: the run whose replies it checks again. It does not replace that run, and made no call. */
  follows: z.optional(Id),
});
export type Run = z.infer<typeof Run>;

export const AttemptSummary = z.strictObject({
  outcome: Outcome,
  reason: Reason,
  passed: Count,
  total: Count,
  /** On a correction: checks that the attempt before it failed and it passed, and the reverse. */
  recovered: z.optional(Count),
  broke: z.optional(Count),
  /** On a correction whose files equal those of the attempt before it. */
  repeats: z.optional(z.literal(true)),
  agent: z.optional(z.pick(AgentSession, { end: true })),
  /** With `--whole-suite`: the number of other tests that it breaks, and of test files that ran and that there are. */
  wholeSuite: z.optional(z.strictObject({ broke: Count, covered: Count, files: Count })),
});
export type AttemptSummary = z.infer<typeof AttemptSummary>;

/** What the index, the run list and reports know of a run. `summarizeRun` computes it; it reveals no hidden check. */
export const RunSummary = z.strictObject({
  id: Id,
  campaign: Id,
  task: z.string(),
  title: z.string(),
  contract: Digest,
  origin: Origin,
  model: z.string(),
  approach: Approach,
  outcome: Outcome,
  stop: Reason,
  /** The number of the selected attempt. */
  selected: PositiveInt,
  attempts: z.array(AttemptSummary),
  /** On a decision control. `made` is `null` when no reply showed a decision. */
  decision: z.optional(z.strictObject({ expected: Decision, made: z.nullable(Decision) })),
  /** The digest of the runtime that checked it, cut to 12 digits. `null` when nothing ran. */
  runtime: z.nullable(z.string()),
  /** Over all attempts. `unmetered` counts calls that may have been served and reported no usage. */
  calls: Count,
  unmetered: Count,
  tokens: z.nullable(z.strictObject({ input: Count, output: Count })),
  usd: z.nullable(Usd),
  ms: NonNegative,
  finishedAt: Time,
  follows: z.optional(Id),
  /** The project's own test runner reported its results. */
  suite: z.optional(z.literal(true)),
  /** The agent that repaired, as `agentName` gives it. */
  agent: z.optional(z.string()),
});
export type RunSummary = z.infer<typeof RunSummary>;

export const SAVED_CHECKS = 'checks';

/** What a campaign set out to do, recorded before its first call. */
export const Plan = z.strictObject({
  id: Id,
  createdAt: Time,
  origin: Origin,
  provider: z.nullable(z.string()),
  policy: Policy,
  runtimes: z.array(Runtime),
  caps: z.strictObject({
    usd: z.nullable(Usd),
    calls: z.nullable(Count),
    tokens: z.nullable(Count),
    seconds: z.nullable(z.number().check(z.positive())),
  }),
  price: z.nullable(Rates),
  /** `answers` counts a run's recorded answers, where the policy allows several attempts. */
  runs: z.array(
    z.strictObject({ id: Id, task: z.string(), contract: Digest, model: z.string(), answers: z.optional(Count) }),
  ),
  /** Campaigns that are reported together: `SAVED_CHECKS`, or the first of those that one command started. */
  group: z.optional(z.string()),
});
export type Plan = z.infer<typeof Plan>;
