import { digestOf } from '../../../../shared/digest.ts';
import type { GateResult } from '../../gate/gate.ts';
import { type Digest, FOR_A_PERSON, formatDigest, formatFailure, formatGap, toDigest } from '../digest.ts';

/** What a verdict means for an agent that wants to stop. */
export interface Finding {
  /** For the person. */
  message: string;
  isPass: boolean;
  /** What the agent must mend. `key` is the same while the same tests fail for the same reasons. */
  block?: { key: string; reason: string };
  /** The changes that deserve a test. `key` is the same while their text is. */
  gaps: { key: string; text: string }[];
}

const ORDERS: Record<string, string> = {
  'tests-weakened':
    'You edited tests so that they no longer notice a failure. Put them back as they were, and mend the code.',
  'test-missing': 'Tests that ran before no longer run. Mend the code so that they do.',
  'test-skipped': 'Tests that ran before are now skipped. Mend the code so that they run.',
  'test-failed': 'Mend the code so that these tests pass. Do not loosen, skip or delete them.',
};

export async function toFinding(result: GateResult): Promise<Finding> {
  const digest = toDigest(result);
  const { outcome, reason } = digest;
  const isAgents = outcome === 'failed' && reason !== 'expectations-changed';
  const own = (result.change?.checks ?? []).filter(
    (check) => check.status !== 'passed' && !FOR_A_PERSON.includes(check.reason),
  );
  const gaps = digest.gaps.filter(({ status, difference }) => difference || status === 'not-run');
  const textOf = (path: string, [first = 1, last]: number[]): string[] | undefined =>
    result.change?.diff.after[path]?.split('\n').slice(first - 1, last);
  return {
    message: formatDigest({ ...digest, failures: digest.failures.map(({ output: _, ...rest }) => rest) }),
    isPass: outcome === 'passed',
    block: isAgents ? { key: await digestOf([reason, own]), reason: toOrder(digest) } : undefined,
    gaps: await Promise.all(
      gaps.map(async (gap) => ({
        key: await digestOf([gap.path, textOf(gap.path, gap.lines) ?? gap.lines]),
        text: formatGap(gap),
      })),
    ),
  };
}

/** It names no flag that accepts anything, since those are the person's. */
function toOrder({ headline, detail, failures, moreFailures, gaps, reason, next }: Digest): string {
  return [
    `patchdesk ran the project's tests on your change. ${headline}`,
    detail,
    ...failures.filter((failure) => !FOR_A_PERSON.includes(failure.reason)).map(formatFailure),
    moreFailures > 0 && `And ${moreFailures} more.`,
    ...gaps.map(formatGap),
    Object.hasOwn(ORDERS, reason) ? ORDERS[reason] : next,
    'If you think that a test itself is wrong, tell the user why.',
  ]
    .filter(Boolean)
    .join('\n');
}
