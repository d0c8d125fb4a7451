import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { REPOSITORY, scratch } from '../../support/cli.ts';

const COUNTER = `
import { readFileSync, writeFileSync } from 'node:fs';
import { lockFolder } from ${JSON.stringify(join(REPOSITORY, 'runner/src/system/lock.ts'))};
await Promise.all([1, 2].map(async () => {
  for (let turn = 0; turn < 20; turn++) {
    const lock = await lockFolder('staging', () => {});
    const count = Number(readFileSync('count', 'utf8'));
    await new Promise((resolve) => setTimeout(resolve, 1));
    writeFileSync('count', String(count + 1));
    lock.release();
  }
}));`;

test("a folder's lock has one holder among processes, clears a dead ticket, and leaves nothing", async () => {
  const cwd = scratch({ count: '0', 'count.mts': COUNTER, 'staging/lock_dead': '' });
  const tsx = join(REPOSITORY, 'node_modules/tsx/dist/cli.mjs');
  await Promise.all([1, 2, 3].map(() => promisify(execFile)(process.execPath, [tsx, 'count.mts'], { cwd })));
  expect(readFileSync(join(cwd, 'count'), 'utf8')).toBe('120');
  expect(existsSync(join(cwd, 'staging'))).toBe(false);
});
