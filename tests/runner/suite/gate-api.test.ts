import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { gate } from '../../../runner/src/index.ts';
import { scratch } from '../../support/cli.ts';
import { FIXED, PYTEST, shop } from '../../support/shop.ts';
import { HOST_ENV, hasSuites } from '../../support/suites.ts';

const handlers = () => ['SIGINT', 'SIGTERM', 'SIGHUP'].map((name) => process.listenerCount(name));

describe.skipIf(!hasSuites)('gate()', () => {
  test('keeps the progress of two calls apart, and installs no signal handler', async () => {
    const before = handlers();
    const suite = `PATH='${HOST_ENV.PATH}' ${PYTEST}`;
    const totals = await Promise.all(
      [{}, { 'tests/test_more.py': 'def test_more(): pass\n' }].map(async (files) => {
        const project = shop(files);
        project.write({ 'src/shop/net.py': FIXED });
        const seen = new Set();
        const onProgress = (event) => {
          if (event.total) seen.add(event.total);
          expect(handlers()).toEqual(before);
        };
        const { outcome } = await gate({ repo: project.folder, base: 'HEAD', suite, sandbox: 'host' }, { onProgress });
        return [outcome, ...seen];
      }),
    );
    expect(totals).toEqual([
      ['passed', 4],
      ['passed', 5],
    ]);
  });

  test("ends the tests' processes and rejects, when its signal is aborted", async () => {
    const [project, stop, file] = [shop(), new AbortController(), join(scratch(), 'pid')];
    const suite = `echo $$ >${file}.new; mv ${file}.new ${file}; exec sleep 600`;
    const gating = gate({ repo: project.folder, base: 'HEAD', suite, sandbox: 'host' }, { signal: stop.signal });
    await vi.waitUntil(() => existsSync(file), 60_000);
    stop.abort(new Error('Enough.'));
    await expect(gating).rejects.toThrow('Enough.');
    await vi.waitFor(() => expect(() => process.kill(Number(readFileSync(file, 'utf8')), 0)).toThrow(), 60_000);
  });
});
