import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { loadTask } from '../../runner/src/tasks/load.ts';
import { splitPatch } from '../../shared/judge/suite/patch.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { SUITE_ENV } from '../support/shop.ts';
import { type Figure, median, notMeasured, rounded } from './figure.ts';
import type { Settings } from './settings.ts';

/** A resolved prediction with short tests, one with long tests, and one that fails. */
const INSTANCES = ['sympy__sympy-24539', 'sympy__sympy-22714', 'sympy__sympy-21596'];

/** The task's command on a patched checkout, with bytecode, timed inside the container. */
function bareSeconds(checkout: string, image: string, command: string): number {
  const run = 'sh -c "$0" >/dev/null 2>&1';
  const script = `cp -r /given /tmp/p; cd /tmp/p; ${run}; TIMEFORMAT=%R; { time ${run}; } 2>&1; true`;
  const args = [
    'run',
    '--rm',
    '--network=none',
    `--volume=${checkout}:/given:ro`,
    image,
    'bash',
    '-c',
    script,
    command,
  ];
  return Number(execFileSync('docker', args, { encoding: 'utf8' }));
}

async function measure(cwd: string, id: string, predictions: string, image: string, rounds: number): Promise<Figure> {
  const { task, source = '' } = await loadTask(join(cwd, 'tasks', id));
  const checkout = scratch();
  const git = (args: string[], input?: string) => execFileSync('git', args, { cwd: checkout, input, stdio: 'pipe' });
  git(['clone', '--shared', '--no-checkout', source, '.']);
  git(['checkout', task.terms.project?.commit ?? '']);
  const tests = task.hidden?.suite?.testsPatch ?? '';
  const setAside = splitPatch(tests).map(({ to }) => `--exclude=${to}`);
  git(['apply', ...setAside], JSON.parse(readFileSync(predictions, 'utf8'))[id].model_patch);
  git(['apply'], tests);
  let outcome = '';
  const judge = async (): Promise<number> => {
    const startedAt = performance.now();
    const args = ['run', `tasks/${id}`, '--answers', predictions, '--sandbox', 'docker', '--jobs', '1', '--json'];
    const ran = await patchdesk(args, { cwd, env: SUITE_ENV });
    if (ran.code !== 0) throw new Error(ran.stdout + ran.stderr);
    outcome = ran.json().runs[0].outcome;
    return (performance.now() - startedAt) / 1000;
  };
  const first = await judge();
  const [bares, owns]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    bares.push(bareSeconds(checkout, image, task.terms.suite?.command ?? ''));
    owns.push(await judge());
  }
  const [bare, own] = [median(bares), median(owns)];
  const most = 1.2 * bare + 2;
  return {
    measure: `A prediction for ${id}, ${outcome}, start and reference cached`,
    value: `${rounded(own)} s; bare ${rounded(bare)} s; ${rounded(first)} s with nothing cached`,
    target: { text: `1.2 times plus 2 s: ${rounded(most)} s`, met: own <= most },
  };
}

/** PATCHDESK_BENCH_SYMPY names a clone of sympy, and PATCHDESK_BENCH_SYMPY_IMAGE an image with Python 3.9 and mpmath. */
export async function measureSwebench({ rounds }: Settings): Promise<Figure[]> {
  const { PATCHDESK_DATA: data, PATCHDESK_BENCH_SYMPY: clone, PATCHDESK_BENCH_SYMPY_IMAGE: image } = process.env;
  if (!data || !clone || !image) {
    return [notMeasured('SWE-bench', 'it needs PATCHDESK_DATA, PATCHDESK_BENCH_SYMPY and PATCHDESK_BENCH_SYMPY_IMAGE')];
  }
  const cwd = scratch();
  const flags = ['--out', 'tasks', '--repo', `sympy/sympy=${resolve(clone)}`, '--image', image];
  await patchdesk(['import', 'swebench', resolve(data, 'swebench/instances.jsonl'), ...flags], { cwd });
  const figures: Figure[] = [];
  for (const id of INSTANCES) figures.push(await measure(cwd, id, resolve(data, 'swebench/preds.json'), image, rounds));
  return figures;
}
