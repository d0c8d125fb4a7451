import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CLI, scratch } from '../support/cli.ts';
import { FIX, ON_HOST, PYTEST, SUITE_ENV, shop, TESTS, WRONG } from '../support/shop.ts';
import { hasSuites } from '../support/suites.ts';

const NET = 'src/shop/net.py';

async function connect(cwd: string) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [CLI, 'mcp', ...ON_HOST, '--suite', PYTEST, '--analysis-seconds', '0'];
  const env = { ...process.env, ...SUITE_ENV };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd, env, stderr: 'ignore' }));
  onTestFinished(() => client.close());
  return (input = {}, options = {}) => client.callTool({ name: 'check', arguments: input }, options);
}

describe.skipIf(!hasSuites)('patchdesk mcp', () => {
  test('cancels one change, which ends its tests, and gates another with progress', async () => {
    const project = shop();
    const check = await connect(project.folder);
    const pidFile = join(scratch(), 'pid');
    const hangs = `import os, pathlib, time\npathlib.Path(${JSON.stringify(pidFile)}).write_text(str(os.getpid()))\ntime.sleep(600)\n`;
    project.write({ [NET]: hangs });
    const stop = new AbortController();
    const cancelled = check({}, { signal: stop.signal });
    await vi.waitUntil(() => existsSync(pidFile) && readFileSync(pidFile, 'utf8'), { timeout: 60_000 });
    const signalTests = () => process.kill(Number(readFileSync(pidFile, 'utf8')), 0);
    expect(signalTests()).toBe(true);
    stop.abort();
    await expect(cancelled).rejects.toThrow();
    await vi.waitFor(() => expect(signalTests).toThrow('ESRCH'), { timeout: 30_000 });

    project.write(FIX);
    const progress: number[] = [];
    const { structuredContent } = await check({}, { onprogress: (event) => progress.push(event.progress) });
    expect(structuredContent).toMatchObject({ outcome: 'passed', passed: 5, total: 5, failures: [] });
    expect(progress[0]).toBe(1);
  });

  test('bounds its result, and holds no token that a test printed', async () => {
    const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
    const many = Array.from(
      { length: 60 },
      (_, n) => `def test_${n}():\n    assert net(5, 2) == 3, "x\\n" * 3000 + "ghp_" + "a1B2c3D4e5F6" * 3\n`,
    );
    const project = shop({ 'tests/test_many.py': `from shop.net import net\n${many.join('')}` });
    project.write({ [NET]: WRONG });
    const result = await (await connect(project.folder))();
    expect(result.structuredContent).toMatchObject({ outcome: 'failed', reason: 'test-failed', total: 64 });
    const text = JSON.stringify(result);
    expect(text.length).toBeLessThan(25_000);
    expect(text).toContain('[redacted');
    expect(text).not.toContain(token);
  });

  test('lets the caller accept nothing, and names a bad base', async () => {
    const project = shop();
    project.write({ [NET]: WRONG, 'tests/test_net.py': TESTS.replace('== 3', '> 0') });
    const check = await connect(project.folder);
    expect(await check({ acceptTest: ['test_'] })).toMatchObject({ isError: true });
    expect(JSON.stringify(await check({ base: 'nowhere' }))).toContain('has no such commit');
    expect((await check()).structuredContent).toMatchObject({ reason: 'tests-weakened' });
  });
});
