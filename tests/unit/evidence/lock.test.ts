import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { acquireLock } from '../../../runner/src/publish/append/lock.ts';
import { scratch } from '../../support/cli.ts';

const age = (ticket: string) => utimesSync(ticket, 0, 0);

test("another host's ticket holds until it is abandoned, and then nothing is left", async () => {
  const folder = join(scratch({ 'staging/lock_elsewhere_1_a': '' }), 'staging');
  const waiting = acquireLock(folder);
  expect(await Promise.race([waiting, nextTurn('waits')])).toBe('waits');
  age(join(folder, 'lock_elsewhere_1_a'));
  (await waiting).release();
  expect(existsSync(folder)).toBe(false);
});

test('a publisher that stood still learns that another took over', async () => {
  const folder = join(scratch(), 'staging');
  const stalled = await acquireLock(folder);
  for (const name of readdirSync(folder)) age(join(folder, name));
  const next = await acquireLock(folder);
  expect(() => stalled.renew()).toThrow('Another publisher took over');
  stalled.release();
  expect(() => next.renew()).not.toThrow();
  next.release();
});
