import * as z from 'zod';
import { Count, Digest, Files, Id, Time, Usd } from './common.ts';
import { Runtime } from './observation.ts';
import { Execution, Outcome, Reason } from './result.ts';
import { Decision, Task } from './task.ts';

export const Origin = z.enum(['live', 'replay', 'imported', 'reference', 'scripted']);
export type Origin = z.infer<typeof Origin>;

export const Approach = z.enum(['single', 'sample', 'correct']);
export type Approach = z.infer<typeof Approach>;

/** How a run asks. `null` marks a setting that was not sent, or that does not apply to recorded answers. */
export const Policy = z.strictObject({
  approach: Approach,
  samples: z.int().positive(),
  corrections: Count,
  feedback: z.enum(['exceptions', 'counts']),
  maxOutputTokens: z.int().positive().nullable(),
  temperature: z.number().nullable(),
  thinking: z.enum(['on', 'off']).nullable(),
  timeoutSeconds: z.number().positive().nullable(),
  /** The version of the prompt template. */
  prompt: z.int().positive(),
});
export type Policy = z.infer<typeof Policy>;

export const Usage = z.strictObject({ input: Count, output: Count, reasoning: Count.nullable() });
export type Usage = z.infer<typeof Usage>;

/** One request to a provider. `null` means not measured, never zero. */
export const Call = z.strictObject({
  at: Time,
  ms: z.number().nonnegative().nullable(),
  status: z.int().nullable(),
  /** `answered`, or why the request gave no reply. */
  reason: Reason,
  requestId: z.string().nullable(),
  finishReason: z.string().nullable(),
  usage: Usage.nullable(),
  reservedUsd: Usd.nullable(),
  /** What the budget counts: usage at the stated price, or the reservation when usage is unknown. An estimate. */
  chargedUsd: Usd.nullable(),
});
export type Call = z.infer<typeof Call>;

/** The words of one attempt. A correction's words can echo hidden checks, so sealing withholds them. */
export const Transcript = z.strictObject({
  /** The exact request body. `null` for a recorded answer. */
  request: z.string().nullable(),
  /** The raw reply. `null` when none arrived, or when the proposal came as files. */
  reply: z.string().nullable(),
  /** `chat-completion`: a provider's response body. `text`: the model's words alone. */
  replyFormat: z.enum(['chat-completion', 'text']),
  /** The model's own account of its patch: a claim, not a finding. */
  summary: z.string().optional(),
  question: z.string().optional(),
  /** The cause of the attempt's outcome in a sentence, where no check gives it. */
  detail: z.string().optional(),
});
export type Transcript = z.infer<typeof Transcript>;

export const Proposal = z.strictObject({
  /** The whole new text of each changed file. Empty when the code is unchanged. */
  files: Files,
  /** The rule by which it was read out of the reply. */
  rule: Reason,
});
export type Proposal = z.infer<typeof Proposal>;

export const Attempt = z.strictObject({
  /** From 1. */
  number: z.int().positive(),
  kind: z.enum(['answer', 'correction']),
  outcome: Outcome,
  reason: Reason,
  /** Every request made for it, refused ones first. Empty for a recorded answer. */
  calls: z.array(Call),
  /** Absent when withheld. */
  exchange: Transcript.optional(),
  proposal: Proposal.nullable(),
  execution: Execution.nullable(),
});
export type Attempt = z.infer<typeof Attempt>;

export const RunEvent = z.strictObject({ at: Time, type: Reason, attempt: z.int().positive().optional() });
export type RunEvent = z.infer<typeof RunEvent>;

/** The whole record of one run, as code handles it. `shared/evidence/` lays it out as a bundle. */
export const Run = z.strictObject({
  id: Id,
  campaign: Id,
  task: Task,
  origin: Origin,
  /** The model's id, or the name of a model-free baseline. */
  model: z.string(),
  provider: z.string().nullable(),
  policy: Policy,
  /** The version of patchdesk that made it. */
  runner: z.string(),
  startedAt: Time,
  finishedAt: Time,
  /** The checks on the starting code. `null` when they could not be run. */
  start: Execution.nullable(),
  attempts: z.array(Attempt).min(1),
  outcome: Outcome,
  /** Why no further attempt was made. */
  stop: Reason,
  events: z.array(RunEvent),
  /** On a later verification: the run whose replies it checks again. It stands beside that run and made no call. */
  follows: Id.optional(),
});
export type Run = z.infer<typeof Run>;

export const AttemptSummary = z.strictObject({
  outcome: Outcome,
  reason: Reason,
  passed: Count,
  total: Count,
  /** On a correction: checks that the attempt before it failed and it passed, and the reverse. */
  recovered: Count.optional(),
  broke: Count.optional(),
  /** On a correction whose files equal those of the attempt before it. */
  repeats: z.literal(true).optional(),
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
  selected: z.int().positive(),
  attempts: z.array(AttemptSummary),
  /** On a decision control. `made` is `null` when no reply showed a decision. */
  decision: z.strictObject({ expected: Decision, made: Decision.nullable() }).optional(),
  /** The digest of the runtime that checked it, cut to 12 digits. `null` when nothing ran. */
  runtime: z.string().nullable(),
  /** Over all attempts. `unmetered` counts calls that may have been served and reported no usage. */
  calls: Count,
  unmetered: Count,
  tokens: z.strictObject({ input: Count, output: Count }).nullable(),
  usd: Usd.nullable(),
  ms: z.number().nonnegative(),
  finishedAt: Time,
  follows: Id.optional(),
});
export type RunSummary = z.infer<typeof RunSummary>;

/** What a campaign set out to do, recorded before its first call. */
export const Plan = z.strictObject({
  id: Id,
  createdAt: Time,
  origin: Origin,
  provider: z.string().nullable(),
  policy: Policy,
  runtimes: z.array(Runtime),
  caps: z.strictObject({
    usd: Usd.nullable(),
    calls: Count.nullable(),
    tokens: Count.nullable(),
    seconds: z.number().positive().nullable(),
  }),
  /** USD for a million tokens. */
  price: z.strictObject({ input: Usd, output: Usd }).nullable(),
  runs: z.array(z.strictObject({ id: Id, task: z.string(), contract: Digest, model: z.string() })),
});
export type Plan = z.infer<typeof Plan>;
