import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { markUsed, trimFolder } from '../../../runner/src/system/cache-limit.ts';
import { scratch } from '../../support/cli.ts';

test('a cache drops what has gone unused longest, and never what another run may be using', () => {
  const folder = scratch({ 'a/deep/file': '12345', b: '12345', c: '12345', d: '12345' });
  for (const [day, name] of ['b', 'a', 'c', 'd'].entries()) utimesSync(join(folder, name), day * 86_400, day * 86_400);
  markUsed(join(folder, 'b'));
  trimFolder(folder, 20);
  expect(readdirSync(folder)).toHaveLength(4);
  trimFolder(folder, 19);
  expect(readdirSync(folder)).toEqual(['b', 'c', 'd']);
  trimFolder(folder, 0);
  expect(readdirSync(folder)).toEqual(['b']);
});
