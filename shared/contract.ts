import type { ZodMiniType } from 'zod/mini';
import { digestOf } from './digest.ts';
import type { Files } from './formats/common.ts';
import type { Check, Hidden, Terms } from './formats/task.ts';
import * as v1 from './formats/v1/task.ts';

export type Draft = Omit<Terms, 'format' | 'outline' | 'examples' | 'hidden'> & {
  salt?: string;
  checks: Check[];
  hiddenSuite?: Hidden['suite'];
};

/**
 * Splits a task into its published and its hidden half. The terms name the hidden half by digest, so a reader of
 * sealed evidence can still tie all that it sees to the contract.
 */
export async function toContract(draft: Draft): Promise<{ contract: string; terms: Terms; hidden: Hidden }> {
  const { salt, checks, hiddenSuite, ...rest } = draft;
  const hidden: Hidden = {
    ...(salt === undefined ? {} : { salt }),
    checks: checks.filter((check) => !check.public),
    ...(hiddenSuite && { suite: hiddenSuite }),
  };
  const shown = {
    ...rest,
    outline: checks.map((check) => ({ id: check.id, covers: check.covers, public: check.public })),
    examples: checks.filter((check) => check.public),
    hidden: await digestOf(hidden),
  };
  const isFormat1 = fits(v1.Terms, { format: 1, ...shown }) && fits(v1.Hidden, hidden);
  const terms: Terms = { format: isFormat1 ? 1 : 2, ...shown };
  return { contract: await digestOf(terms), terms, hidden };
}

/** The value is tested as JSON, which leaves out undefined members. */
function fits(schema: ZodMiniType, value: unknown): boolean {
  return schema.safeParse(JSON.parse(JSON.stringify(value))).success;
}

/** The whole project: the starting files with the changed ones replaced. */
export function toCandidate(terms: Terms, changed: Files): Files {
  return { ...terms.files, ...changed };
}
