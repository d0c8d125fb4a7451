import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { executeChecks } from '../../../runner/src/checking/execute.ts';
import { callsOf } from '../../../runner/src/sandbox/sandbox.ts';
import { openWasm } from '../../../runner/src/sandbox/wasm/open.ts';
import { CheckResult } from '../../../shared/formats/result.ts';
import { briefly } from '../../support/jobs.ts';
import { onEachSandbox, taskOf } from '../../support/sandboxes.ts';
import { CASES, PROJECT } from './conformance-cases.ts';

const task = await taskOf({
  files: PROJECT,
  setup: 'from shop import *',
  api: ['fetch(cursor)'],
  checks: CASES.map(([id, , check]) => ({ id, ...check })),
});

function fingerprintsOf(results: Iterable<CheckResult>) {
  const failed = [...results].filter(({ status }) => status === 'failed');
  return Object.fromEntries(failed.map(({ id, fingerprint }) => [id, fingerprint]));
}

async function fingerprintsOnWasm() {
  const wasm = openWasm({ jobs: 1 });
  const { results } = await executeChecks(task, {}, wasm).finally(() => wasm.close());
  return fingerprintsOf(results);
}

let reference: ReturnType<typeof fingerprintsOnWasm> | undefined;

onEachSandbox((sandbox, name) => {
  const results = new Map<string, CheckResult>();
  beforeAll(async () => {
    for (const result of (await executeChecks(task, {}, sandbox())).results) results.set(result.id, result);
  });

  test.each(CASES)('%s: %s', (id, reason) => {
    const result = CheckResult.parse(results.get(id));
    expect(result.reason, JSON.stringify(result.observation).slice(0, 500)).toBe(reason);
    expect(result.status).toBe(reason === 'as-expected' ? 'passed' : 'failed');
  });

  test('output that is cut is kept up to the limit, and marked', () => {
    expect(results.get('output over the limit')?.observation?.stdout).toEqual({ text: 'x'.repeat(65536), cut: true });
    expect(results.get('output at the limit')?.observation?.stdout?.cut).toBe(false);
  });

  test('an exception names its place in the project', () => {
    expect(results.get('another message')?.observation?.end).toMatchObject({ file: 'shop.py', line: 20 });
  });

  test('computing and blocking both run out of time, and what was printed before is kept', async () => {
    const slow = await taskOf({
      limits: { seconds: 0.5, memory_mb: 64 },
      checks: [
        { call: "print('begun') or sum(range(10 ** 12))", returns: '0' },
        {
          setup: 'import _thread\nlock = _thread.allocate_lock()',
          call: 'lock.acquire() and lock.acquire()',
          returns: 'True',
        },
      ],
    });
    const {
      results: [computing, blocking],
    } = await executeChecks(slow, {}, sandbox());
    expect([computing?.reason, blocking?.reason]).toEqual(['time', 'time']);
    expect(computing?.observation?.stdout?.text).toBe('begun\n');
  });

  test('a request that no step plays fails as it does with no network', async () => {
    const server = createServer((_, response) => response.end('1'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const call = `urlopen('http://127.0.0.1:${(server.address() as AddressInfo).port}/').read()`;
    expect(await briefly(sandbox(), 'from urllib.request import urlopen', [call])).toEqual(['raised URLError']);
  });

  test('the runtime names the sandbox', async () => {
    expect(await callsOf(sandbox()).prepare()).toMatchObject({
      sandbox: name,
      python: expect.stringMatching(/^3\.\d+\.\d+/),
    });
  });

  test('each failure has a fingerprint of its own', () => {
    const failing = CASES.filter(([, reason]) => reason !== 'as-expected');
    const distinct = new Set(Object.values(fingerprintsOf(results.values())).filter(Boolean));
    expect(distinct.size).toBe(failing.length);
  });

  test('a separate run on wasm gives the same fingerprints', async () => {
    reference ??= fingerprintsOnWasm();
    expect(fingerprintsOf(results.values())).toEqual(await reference);
  });
});
