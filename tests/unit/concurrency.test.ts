import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inPool } from '../../runner/src/system/concurrency.ts';

test('after a failure a pool starts no more, and waits for what is running', async () => {
  const seen: string[] = [];
  const pool = inPool(['fails', 'slow', 'late'], 2, async (item) => {
    seen.push(`${item} starts`);
    if (item === 'fails') throw new Error('the first failure');
    await nextTurn();
    seen.push(`${item} ends`);
    throw new Error('a later failure');
  });
  await expect(pool).rejects.toThrow('the first failure');
  expect(seen).toEqual(['fails starts', 'slow starts', 'slow ends']);
});
