import * as z from 'zod/mini';
import { Count, Digest, Id, Time, Usd } from './formats/common.ts';
import { Outcome, Reason } from './formats/result.ts';
import { Policy, RunEvent } from './formats/run.ts';
import { Terms } from './formats/task.ts';

/**
 * The routes of `patchdesk serve --live`, relative to the site:
 *
 *   GET  api/live            LiveState
 *   GET  api/live/tasks/ID   LiveTask
 *   POST api/live/runs       StartRequest -> LiveRun
 *   GET  api/live/runs/ID    LiveRun
 *
 * Each needs `Authorization: Bearer TOKEN` unless the workspace is public. Any status from 400 up has a `Refusal`.
 */
export const LIVE_PATH = 'api/live';

export const Refusal = z.object({
  /** Such as `no-token`, `allowance`, `visitor-allowance`, `queue-full`, `budget`, `price` or `sandbox`. */
  reason: Reason,
  /** For the visitor to read. */
  message: z.string(),
});
export type Refusal = z.infer<typeof Refusal>;

export const LiveRun = z.object({
  id: Id,
  task: z.string(),
  /** When it was accepted. */
  at: Time,
  state: z.enum(['queued', 'running', 'finished']),
  /** While it is queued: how many runs come first. */
  ahead: z.nullable(Count),
  /** The journal's events so far. See `EVENT_LABELS`. */
  events: z.array(RunEvent),
  outcome: z.nullable(Outcome),
  /** Once it is finished: the id of its bundle, which the ordinary run page shows. */
  bundle: z.nullable(Digest),
  /** Its files hold a secret, so visitors see only its entry in the index, under the run's id. */
  heldBack: z.optional(z.literal(true)),
});
export type LiveRun = z.infer<typeof LiveRun>;

const Dollars = z.nullable(z.object({ cap: Usd, left: Usd }));
const Allowances = z.object({ total: z.nullable(Count), visitor: z.nullable(Count) });

export const LiveState = z.object({
  public: z.boolean(),
  model: z.string(),
  provider: z.string(),
  policy: Policy,
  /** Whether calls may cost the operator money. */
  paid: z.boolean(),
  tasks: z.array(z.object({ id: z.string(), title: z.string(), tags: z.array(z.string()) })),
  /** Runs that may be started, in all and by one visitor in 24 hours. `null` where there is no such limit. */
  allowances: Allowances,
  /** What is left of those, for this visitor. */
  left: Allowances,
  /** The caps that all live runs share. Calls in flight count at their reservations. */
  budget: z.object({
    usd: Dollars,
    /** The workspace's ceiling, which its other campaigns count against too. */
    ceiling: Dollars,
    calls: z.nullable(z.object({ cap: Count, left: Count })),
    tokens: z.nullable(z.object({ cap: Count, left: Count })),
  }),
  /** Why this visitor can start nothing now. */
  refusal: z.nullable(Refusal),
  /** This visitor's latest runs, newest first, each with the key that started it. */
  runs: z.array(z.extend(LiveRun, { key: z.string() })),
});
export type LiveState = z.infer<typeof LiveState>;

export const LiveTask = z.object({
  id: z.string(),
  contract: Digest,
  terms: Terms,
  /** The most that one run can use. `usd` is `null` where no price is known, as for a free local model. */
  worstCase: z.object({ calls: Count, tokens: Count, usd: z.nullable(Usd) }),
});
export type LiveTask = z.infer<typeof LiveTask>;

export const StartRequest = z.strictObject({
  /** A listed task's id. */
  task: z.string().check(z.maxLength(200)),
  /** Random, and chosen once for each run that the visitor means to start. The same key gives the same run. */
  key: z.string().check(z.regex(/^[\w-]{16,64}$/)),
});
export type StartRequest = z.infer<typeof StartRequest>;

/** The events of a run. An attempt's last event is its outcome, such as `failed`. */
export const EVENT_LABELS: Record<string, string> = {
  started: 'Started',
  requested: 'Asked the model',
  replied: 'The reply is stored',
  'no-reply': 'No reply came',
  checking: 'Running the checks',
  paused: 'Stopped early',
  resumed: 'Resumed',
  closed: 'Closed, with no more calls',
  'caps-changed': "The campaign's caps were changed",
};
