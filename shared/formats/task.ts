import * as z from 'zod/mini';
import { Count, Digest, Files } from './common.ts';
import { HiddenSuite, Project, Suite } from './suite.ts';
import * as v1 from './v1/task.ts';

export { CheckOutline, Decision, ExchangeStep, HttpHeaders, HttpStep, Limits, Match } from './v1/task.ts';

export const Check = z.extend(v1.Check, {
  /** Absent means the simulated clock. */
  clock: z.optional(z.literal('real')),
});
export type Check = z.infer<typeof Check>;

/** Of the tests that `init` was given, those with a check, and those of them that lost a part. `inheriting` classes may have more. */
export const Represented = z.strictObject({ tests: Count, represented: Count, partly: Count, inheriting: Count });
export type Represented = z.infer<typeof Represented>;

/** Terms are held exactly as they are stored, `format` included, because the contract is their digest. */
export const Terms = z.extend(v1.Terms, {
  /** 1 where format 1 can hold the task, so that it keeps its contract. */
  format: z.literal([1, 2]),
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

export const Task = z.strictObject({
  id: z.string(),
  tags: z.array(z.string()),
  private: z.boolean(),
  contract: Digest,
  terms: Terms,
  /** Editable files as they were saved, where a BOM or CRLF sets them apart from the terms. Patches are made for these. */
  originals: z.optional(Files),
  /** Absent when it was read from sealed evidence. */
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
