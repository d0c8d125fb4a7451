import type { Files } from '../../../shared/formats/common.ts';
import type { Observation } from '../../../shared/formats/observation.ts';
import type { Check, Task } from '../../../shared/formats/task.ts';
import { formatValue } from '../../../shared/judge/values/format.ts';
import { keyOf } from '../../../shared/judge/values/key.ts';
import { parseValue } from '../../../shared/judge/values/parse.ts';
import { orNull } from '../../../shared/judge/values/value.ts';
import { REASON_LABELS } from '../../../shared/present/labels.ts';
import { executeChecks } from '../checking/execute.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { StoppedError } from '../system/errors.ts';

/** Runs checks for what they give, not for a verdict. */
export async function observe(task: Task, changed: Files, checks: Check[], sandbox: Sandbox): Promise<Observation[]> {
  if (checks.length === 0) return [];
  const { results } = await executeChecks(task, changed, sandbox, { checks });
  return results.map(({ observation, status, reason }) => {
    if (observation && status !== 'inconclusive') return observation;
    throw new StoppedError(`The sandbox lost a check (${REASON_LABELS[reason]}). Nothing was written. Try again.`);
  });
}

/** The literal as `returns` holds it, or `null` if it is none or could equal nothing. */
export function toExpectable(literal: string): string | null {
  const value = orNull(() => parseValue(literal));
  return value && keyOf(value, 'exact') !== null ? formatValue(value) : null;
}
