import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkCandidate } from '../../runner/src/checking/check.ts';
import { preflight } from '../../runner/src/checking/preflight.ts';
import { loadTask } from '../../runner/src/tasks/load.ts';
import type { Execution } from '../../shared/formats/result.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { onEachSandbox } from '../support/sandboxes.ts';

const INPUTS = [0, 1, 0, 2, 3, 0];
const ENDLESS = 'def down(n):\n    while n: pass\n    return 0\n';
const CUT = ['as-expected', 'time', 'as-expected', 'time', 'not-run', 'not-run'];

function workspace() {
  const checks = INPUTS.map((n, at) => `[[checks]]\nid = "c${at}"\ncall = "down(${n})"\nreturns = "0"\n`);
  const top = 'title = "A"\nrequest = "B"\neditable = ["a.py"]\nsetup = "from a import *"\n[limits]\nseconds = 0.2\n';
  return scratch({
    'task/task.toml': top + checks.join(''),
    'task/start/a.py': ENDLESS,
    'task/reference/a.py': 'def down(n):\n    return 0\n',
  });
}

const reasonsOf = (execution: Execution | null) => execution?.results.map(({ reason }) => reason);

onEachSandbox(
  (sandbox) => {
    test('starting code is not checked after its second time-out, and a candidate is', async () => {
      const loaded = await loadTask(join(workspace(), 'task'));
      const { start, execution } = await checkCandidate(loaded, { 'a.py': `${ENDLESS}# Still.\n` }, sandbox());
      expect(reasonsOf(start)).toEqual(CUT);
      expect(reasonsOf(execution)).toEqual(INPUTS.map((n) => (n ? 'time' : 'as-expected')));
    });

    test('a paid run takes such a task', async () => {
      const loaded = await loadTask(join(workspace(), 'task'));
      expect(reasonsOf(await preflight(loaded, sandbox(), { strict: true, cached: true }))).toEqual(CUT);
    });
  },
  ['docker'],
);

test('such a start verifies, and replays without the checks that were not run', async () => {
  const options = { cwd: workspace() };
  const cli = async (...args: string[]) => (await patchdesk([...args, '--json'], options)).json();
  const { runs } = await cli('run', 'task', '--baseline', 'reference', '--sandbox', 'wasm');
  expect(runs).toMatchObject([{ outcome: 'passed', attempts: [{ passed: 6 }] }]);
  await cli('publish');
  expect(await cli('replay', 'evidence', '--sandbox', 'wasm', '--yes')).toMatchObject({
    problems: [],
    runs: [{ result: 'agrees', compared: 10, withheld: 0, differences: [] }],
  });
});
