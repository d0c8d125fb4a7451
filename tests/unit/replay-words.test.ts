import { expect, test } from 'vitest';
import { describeReplay, type Replayed } from '../../runner/src/checking/replay.ts';

const described = (result: string, recorded?: string) =>
  describeReplay({
    run: 'abc',
    task: 'sums',
    result,
    compared: 2,
    withheld: 0,
    differences: recorded ? [{ attempt: 1, check: 'zero', recorded, replayed: 'passed' }] : [],
  } as Replayed);

test('a replay that agrees and lists a changed status says why it agrees', () => {
  const reason = 'An inconclusive check claimed nothing';
  expect(described('agrees', 'inconclusive')).toContain(reason);
  expect(described('agrees')).not.toContain(reason);
  expect(described('differs', 'failed')).not.toContain(reason);
});
