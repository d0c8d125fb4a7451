import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { expect, test } from 'vitest';
import { executeChecks } from '../../runner/src/checking/execute.ts';
import { onEachSandbox, taskOf } from '../support/sandboxes.ts';

const HOGS_A_CORE = 3;
/** A hog ends when its input closes, so none outlives the test's process. */
const HOG =
  "process.stdin.on('end', process.exit).resume(); console.log(); (function spin() { for (let n = 0; n < 1e7; n++); setImmediate(spin); })()";

const task = await taskOf({
  files: { 'answers.py': 'def pages(api):\n    return [api.fetch(page) for page in range(40)]\n' },
  setup: 'from answers import *',
  api: ['fetch(page)'],
  limits: { seconds: 2, memory_mb: 64 },
  checks: [
    { id: 'quick', call: '1', returns: '1' },
    { id: 'laborious', call: 'sum(n % 2 for n in range(3_000_000))', returns: '1500000' },
    {
      id: 'talkative',
      call: 'len(pages(api))',
      returns: '40',
      exchange: Array.from({ length: 40 }, (_, page) => ({ call: `fetch(${page})` })),
    },
    { id: 'wrong', call: "{'b', 'a', 'c'}, object()", returns: '1' },
    { id: 'raising', call: '{}[object()]', returns: '1' },
    { id: 'stray', call: 'pages(api)', returns: '[]' },
    { id: 'greedy', call: "b'x' * 2 ** 28", returns: "b''" },
    { id: 'endless', call: 'sum(range(10 ** 12))', returns: '0' },
  ],
});

async function whileLoaded<T>(work: () => Promise<T>) {
  const count = HOGS_A_CORE * Math.min(availableParallelism(), 16);
  const hogs = Array.from({ length: count }, () => spawn(process.execPath, ['-e', HOG]));
  try {
    await Promise.all(hogs.map((hog) => once(hog.stdout, 'data')));
    return await work();
  } finally {
    for (const hog of hogs) hog.kill();
  }
}

onEachSandbox(
  (sandbox) => {
    test('a loaded machine contradicts no status, and changes no fingerprint', async () => {
      const check = async () =>
        (await executeChecks(task, {}, sandbox())).results.map(({ observation: _, ...verdict }) => verdict);
      const idle = await check();
      const loaded = await whileLoaded(check);

      expect(idle.map(({ reason }) => reason)).toEqual([
        ...['as-expected', 'as-expected', 'as-expected'],
        ...['wrong-value', 'exception', 'wrong-api-call', 'memory', 'time'],
      ]);
      const decided = loaded.filter(({ reason }) => reason !== 'busy-host');
      expect(decided.length).toBeGreaterThanOrEqual(idle.length - 1);
      expect(decided).toEqual(idle.filter(({ id }) => decided.some((each) => each.id === id)));
    });
  },
  ['wasm', 'docker'],
);
