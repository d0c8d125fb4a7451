import { execFileSync } from 'node:child_process';
import { patchdesk } from '../support/cli.ts';
import { FIX, PYTEST, SUITE_ENV, shop } from '../support/shop.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';
import { type Figure, median, notMeasured, rounded } from './figure.ts';

const TESTS_A_FILE = 10;

/** A suite that computes for about this long, in 20 files. The patch changes code and adds a test. */
function projectOf(seconds: number) {
  const test = (number: number) => `def test_${number}():
    end = time.process_time() + ${seconds / 20 / TESTS_A_FILE}
    while time.process_time() < end:
        assert net(2, 1) == 1
`;
  const text = [
    'import time\nfrom shop.net import net\n',
    ...Array.from({ length: TESTS_A_FILE }, (_, n) => test(n)),
  ].join('\n');
  const project = shop(Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`tests/test_part_${n}.py`, text])));
  project.commit(FIX);
  return project;
}

/** The suite in the same image, timed inside its container, so that none of Docker's own time counts for it. */
function bareSeconds(folder: string, command: string): number {
  const script = `cp -r /given /tmp/project; cd /tmp/project; TIMEFORMAT=%R; { time PYTHONPATH=src ${command} >/dev/null; } 2>&1`;
  const args = ['run', '--rm', '--network=none', `--volume=${folder}:/given:ro`, SUITE_IMAGE, 'bash', '-c', script];
  return Number(execFileSync('docker', args, { encoding: 'utf8' }));
}

async function gateSeconds(cwd: string, command: string, jobs: number): Promise<number> {
  const startedAt = performance.now();
  const flags = [
    '--suite',
    command,
    '--sandbox',
    'docker',
    '--image',
    SUITE_IMAGE,
    '--jobs',
    `${jobs}`,
    '--analysis-seconds',
    '0',
  ];
  const { code, stdout } = await patchdesk(['check', '--base', 'HEAD~', ...flags], { cwd, env: SUITE_ENV });
  if (code !== 0) throw new Error(stdout);
  return (performance.now() - startedAt) / 1000;
}

async function measure(name: string, folder: string, jobs: number, rounds: number): Promise<Figure> {
  await gateSeconds(folder, PYTEST, 2);
  const [bares, gates]: number[][] = [[], []];
  for (let round = 0; round < rounds; round++) {
    bares.push(bareSeconds(folder, PYTEST));
    gates.push(await gateSeconds(folder, PYTEST, jobs));
  }
  const [bare, gate] = [median(bares), median(gates)];
  const most = jobs === 1 ? 1.15 * bare + 3 : 0.7 * bare;
  return {
    measure: `The gate on ${name}, base cached, --jobs ${jobs}`,
    value: `${rounded(gate)} s; bare ${rounded(bare)} s`,
    target: { text: `${jobs === 1 ? '1.15 times plus 3 s' : '0.7 times'}: ${rounded(most)} s`, met: gate <= most },
  };
}

/** PATCHDESK_BENCH_CLONE names a pure-Python clone whose last commit is gated too. */
export async function measureGate(): Promise<Figure[]> {
  if (!hasSuites) return [notMeasured('The gate', 'there is no image for suites')];
  const clone = process.env.PATCHDESK_BENCH_CLONE;
  return [
    ...(clone ? [await measure('the given clone', clone, 1, 3)] : []),
    await measure('a suite of 5 s', projectOf(5).folder, 1, 3),
    await measure('a suite of a minute', projectOf(60).folder, 2, 1),
  ];
}
