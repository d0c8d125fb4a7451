import * as z from 'zod';
import { Count, Files, Id } from '../../../shared/formats/common.ts';
import { Outcome, Reason } from '../../../shared/formats/result.ts';
import { AttemptSummary, Origin, Plan, Policy, RunSummary } from '../../../shared/formats/run.ts';
import { Endpoint } from '../models/endpoint.ts';
import { Price } from '../models/price.ts';
import type { Answer } from '../proposal/read.ts';
import { SANDBOX_CHOICES } from '../sandbox/open.ts';

export const Caps = Plan.shape.caps;
export type Caps = z.infer<typeof Caps>;

/** How a campaign calls its model. */
export const Calling = z.strictObject({
  endpoint: Endpoint,
  price: Price.nullable(),
  isPaid: z.boolean(),
  parallel: z.int().positive(),
  retryRefused: Count,
});
export type Calling = z.infer<typeof Calling>;

/** All that `resume` needs to go on as the campaign began. */
export const Settings = z.strictObject({
  origin: Origin,
  policy: Policy,
  caps: Caps,
  /** `null` for recorded answers. */
  calling: Calling.nullable(),
  /** A queue's URL is left out, because it may hold a password. */
  sandbox: z.object({
    sandbox: z.enum(SANDBOX_CHOICES).optional(),
    image: z.string().optional(),
    jobs: z.int().positive().optional(),
    allowPaid: z.boolean().optional(),
  }),
});
export type Settings = z.infer<typeof Settings>;

/** Why a campaign stopped early, with the way out. */
export const Stop = z.strictObject({ reason: Reason, message: z.string() });
export type Stop = z.infer<typeof Stop>;

export const StoredAnswer: z.ZodType<Answer> = z.union([
  z.strictObject({ reply: z.string() }),
  z.strictObject({ source: z.string() }),
  z.strictObject({ completion: z.string() }),
  z.strictObject({ files: Files }),
]);

export interface PlannedRun {
  id: string;
  task: string;
  model: string;
  /** The recorded answers, in order. Absent when a model is asked. */
  answers?: Answer[];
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
  detail: z.string().optional(),
  follows: Id.optional(),
  /** The id of its bundle. `null` while the run is unfinished. */
  bundle: z.string().nullable(),
});
export type RunResult = z.infer<typeof RunResult>;
