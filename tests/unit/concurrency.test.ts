import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { inPool, withTimeLimit } from '../../runner/src/system/concurrency.ts';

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

test('a time limit beside another signal outlasts a collection of garbage', async () => {
  setFlagsFromString('--expose-gc');
  const signal = withTimeLimit(200, new AbortController().signal);
  await sleep(0);
  runInNewContext('gc')();
  await sleep(250);
  expect(signal.aborted).toBe(true);
});
