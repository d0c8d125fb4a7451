import * as z from 'zod/mini';
import { Count, Files } from './common.ts';
import { HiddenSuite, Project, Suite } from './suite.ts';
import * as v1 from './v1/task.ts';
import { versioned } from './version.ts';

export { HttpHeaders } from './v1/task.ts';

export const ExchangeStep = z.extend(v1.ExchangeStep, {});
export type ExchangeStep = z.infer<typeof ExchangeStep>;
export const HttpStep = z.extend(v1.HttpStep, {});
export type HttpStep = z.infer<typeof HttpStep>;
export const Match = z.enum([...v1.Match.options]);
export type Match = z.infer<typeof Match>;

export const CheckOutline = z.extend(v1.CheckOutline, {});
export type CheckOutline = z.infer<typeof CheckOutline>;
export const Check = z.extend(v1.Check, {
  ...CheckOutline.shape,
  match: z.optional(Match),
  exchange: z.optional(z.array(ExchangeStep)),
  http: z.optional(z.array(HttpStep)),
  /** Absent means the simulated clock. */
  clock: z.optional(z.literal('real')),
});
export type Check = z.infer<typeof Check>;

export const Limits = z.extend(v1.Limits, {});
export type Limits = z.infer<typeof Limits>;
export const Decision = z.enum([...v1.Decision.options]);
export type Decision = z.infer<typeof Decision>;

/** Of the tests that `init` was given, those with a check, and those of them that lost a part. `inheriting` classes may have more. */
export const Represented = z.strictObject({ tests: Count, represented: Count, partly: Count, inheriting: Count });
export type Represented = z.infer<typeof Represented>;

/** Terms are held exactly as they are stored, `format` included, because the contract is their digest. */
export const Terms = versioned(v1.Terms, {
  decision: z.optional(Decision),
  limits: Limits,
  outline: z.array(CheckOutline),
  examples: z.array(Check),
  /** Data files that are not UTF-8 text, in base64. */
  binary: z.optional(Files),
  /** In place of starting files. `files` then holds only those that a model is shown. */
  project: z.optional(Project),
  suite: z.optional(Suite),
  converted: z.optional(Represented),
});
export type Terms = z.infer<typeof Terms>;

export const Hidden = z.extend(v1.Hidden, { checks: z.array(Check), suite: z.optional(HiddenSuite) });
export type Hidden = z.infer<typeof Hidden>;
export const Task = z.extend(v1.Task, {
  terms: Terms,
  hidden: z.optional(Hidden),
  /** The project's address or name. It is no part of the contract, as one commit is the same in every clone. */
  repository: z.optional(z.string()),
});
export type Task = z.infer<typeof Task>;

/** The checks that are known, in the task's order: all of them, or the public ones of a sealed task. */
export function knownChecks(task: Task): Check[] {
  const byId = new Map([...task.terms.examples, ...(task.hidden?.checks ?? [])].map((check) => [check.id, check]));
  return task.terms.outline.flatMap(({ id }) => byId.get(id) ?? []);
}
