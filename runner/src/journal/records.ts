import * as z from 'zod';
import { Price } from '../../../shared/derive/price.ts';
import type { Submission } from '../../../shared/derive/readers.ts';
import { Count, Files, Id } from '../../../shared/formats/common.ts';
import { Outcome, Reason } from '../../../shared/formats/result.ts';
import { AttemptSummary, Origin, Plan, Policy, RunSummary } from '../../../shared/formats/run.ts';
import { SANDBOX_CHOICES } from '../sandbox/open.ts';

export const Caps = Plan.shape.caps;
export type Caps = z.infer<typeof Caps>;

/** Where calls go. It holds no key and no local path, so the journal may keep it. */
export const Endpoint = z.strictObject({
  provider: z.string().nullable(),
  baseUrl: z.string(),
  keyEnv: z.string().nullable(),
  /** The model's id, or the last part of it where the id is a local path. */
  model: z.string(),
  modelIsPath: z.boolean(),
});
export type Endpoint = z.infer<typeof Endpoint>;

/** How a campaign calls its model. */
export const ModelSettings = z.strictObject({
  endpoint: Endpoint,
  price: z.nullable(Price),
  isPaid: z.boolean(),
  parallel: z.int().positive(),
  retryRefused: Count,
});
export type ModelSettings = z.infer<typeof ModelSettings>;

/** All that `resume` needs to go on as the campaign began. */
export const CampaignSettings = z.strictObject({
  origin: Origin,
  policy: Policy,
  caps: Caps,
  /** `null` for recorded answers. */
  calling: ModelSettings.nullable(),
  /** A queue's URL is left out, because it may hold a password. */
  sandbox: z.object({
    sandbox: z.enum(SANDBOX_CHOICES).optional(),
    image: z.string().optional(),
    jobs: z.int().positive().optional(),
    allowPaid: z.boolean().optional(),
  }),
});
export type CampaignSettings = z.infer<typeof CampaignSettings>;

/** Why a campaign stopped early, with the way out. */
export const Stop = z.strictObject({ reason: Reason, message: z.string() });
export type Stop = z.infer<typeof Stop>;

export const StoredAnswer: z.ZodType<Submission> = z.union([
  z.strictObject({ reply: z.string() }),
  z.strictObject({ source: z.string() }),
  z.strictObject({ completion: z.string() }),
  z.strictObject({ files: Files }),
  z.strictObject({ patch: z.string() }),
]);

export interface PlannedRun {
  id: string;
  task: string;
  model: string;
  /** The recorded answers, in order. Absent when a model is asked. */
  answers?: Submission[];
  follows?: string;
}

/** How a run stands, as `run`, `resume` and `status` print it. */
export const RunResult = z.strictObject({
  id: Id,
  task: z.string(),
  model: z.string(),
  outcome: Outcome,
  reason: Reason,
  stop: Reason,
  attempts: z.array(AttemptSummary),
  decision: RunSummary.shape.decision,
  suite: RunSummary.shape.suite,
  detail: z.string().optional(),
  /** The definitions that the selected attempt removes, if any. */
  removed: z.array(z.strictObject({ path: z.string(), name: z.string() })).optional(),
  follows: z.optional(Id),
  /** The id of its bundle. `null` while the run is unfinished. */
  bundle: z.string().nullable(),
});
export type RunResult = z.infer<typeof RunResult>;
