import { chmodSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { readSnapshot, saveSnapshot } from '../../runner/src/sandbox/wasm/cache.ts';
import { Snapshot } from '../../runner/src/sandbox/wasm/realm/snapshot.ts';
import { cacheFolder } from '../../runner/src/system/installation.ts';
import { scratch } from '../support/cli.ts';

const IMAGE = { python: '3.14.2', memory: Buffer.from('one\ntwo') };
const fileOf = (key: string) => join(cacheFolder(), `python-${key}.snapshot`);

beforeEach(() => {
  vi.stubEnv('XDG_CACHE_HOME', scratch());
  expect(saveSnapshot('a', IMAGE)).toBe(true);
});
afterEach(() => vi.unstubAllEnvs());

test('an image comes back under its own key only', () => {
  expect(readSnapshot('a')).toEqual(IMAGE);
  renameSync(fileOf('a'), fileOf('b'));
  expect([readSnapshot('a'), readSnapshot('b')]).toEqual([undefined, undefined]);
});

test.each([
  ['changed', (file: Buffer) => Buffer.concat([file.subarray(0, -1), Buffer.from('x')])],
  ['cut short', (file: Buffer) => file.subarray(0, -1)],
  ['empty', () => ''],
])('a file that is %s is not used', (_, damage) => {
  writeFileSync(fileOf('a'), damage(readFileSync(fileOf('a'))));
  expect(readSnapshot('a')).toBeUndefined();
});

test.runIf(process.getuid)('a file that others may write is not used', () => {
  chmodSync(fileOf('a'), 0o666);
  expect(readSnapshot('a')).toBeUndefined();
});

test('only a few images are kept', () => {
  for (let key = 0; key < 10; key += 1) saveSnapshot(`${key}`, IMAGE);
  expect(readdirSync(cacheFolder())).toHaveLength(6);
});

test('a snapshot restores every byte, and clears memory that came later', () => {
  const page = 65536;
  const memory = Buffer.alloc(5 * page);
  for (const at of [0, page - 1, 3 * page, 5 * page - 1]) memory[at] = 9;
  const snapshot = new Snapshot(Snapshot.take(memory, 1234).stored);
  const used = Buffer.alloc(7 * page, 1);
  snapshot.restore(used);
  expect(snapshot.entry).toBe(1234);
  expect(used.equals(Buffer.concat([memory, Buffer.alloc(2 * page)]))).toBe(true);
});
