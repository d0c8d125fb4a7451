import { execFileSync, spawnSync } from 'node:child_process';
import { gate } from '../../runner/src/gate/gate.ts';
import { patchdesk } from '../support/cli.ts';
import { repositoryOf } from '../support/repository.ts';
import { SUITE_ENV } from '../support/shop.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';
import { type Figure, median, notMeasured, rounded } from './figure.ts';
import type { Settings } from './settings.ts';
import { secondsOf } from './timing.ts';

const [FILES, TESTS_A_FILE] = [8, 25];
const ROOT = '/testbed';

type Sandbox = 'docker' | 'host';

/** A clone with the branches `start`, `harmless` and `damaging`. Neither of the last two edits a test. */
interface Project {
  name: string;
  folder: string;
  sandboxes: Sandbox[];
  /** A ready image for Docker. */
  image?: string;
}

function branched(files: Record<string, string>, source: string, comment: string): string {
  const { folder, git, commit } = repositoryOf({ ...files, '.gitignore': 'node_modules\n__pycache__\n' });
  const text = files[source] as string;
  const changes = { harmless: `${text}${comment} Fees.\n`, damaging: text.replace('max(0,', 'max(-1,') };
  git('branch', 'start');
  for (const [branch, changed] of Object.entries(changes)) {
    git('checkout', '--quiet', '-b', branch, 'start');
    commit({ [source]: changed });
  }
  return folder;
}

/** The damaging change breaks the first test alone. Each of the others computes for some milliseconds. */
function testFiles(pathOf: (file: number) => string, head: string, testOf: (name: number, gross: number) => string) {
  const textOf = (file: number): string =>
    [head, ...Array.from({ length: TESTS_A_FILE }, (_, n) => testOf(n, file + n))].join('\n');
  return Object.fromEntries(Array.from({ length: FILES }, (_, file) => [pathOf(file), textOf(file)]));
}

function pytestProject(): Project {
  const tests = testFiles(
    (file) => `test_part_${file}.py`,
    'from net import net\n',
    (n, gross) =>
      `def test_${n}():\n    for _ in range(50_000):\n        assert net(${gross}, 1) == ${Math.max(0, gross - 1)}\n`,
  );
  const files = { ...tests, 'net.py': 'def net(gross, fee):\n    return max(0, gross - fee)\n' };
  return { name: 'pytest', folder: branched(files, 'net.py', '#'), sandboxes: ['docker', 'host'], image: SUITE_IMAGE };
}

function vitestProject(): Project {
  const tests = testFiles(
    (file) => `part-${file}.test.js`,
    "import { expect, test } from 'vitest';\nimport { net } from './net.js';",
    (n, gross) =>
      `test('${n}', () => { for (let i = 0; i < 500; i++) expect(net(${gross}, 1)).toBe(${Math.max(0, gross - 1)}); });`,
  );
  const manifest = { type: 'module', scripts: { test: 'vitest run' }, devDependencies: { vitest: '^3' } };
  const source = 'export const net = (gross, fee) => Math.max(0, gross - fee);\n';
  const folder = branched({ ...tests, 'net.js': source, 'package.json': JSON.stringify(manifest) }, 'net.js', '//');
  execFileSync('npm', ['install', '--no-package-lock', '--ignore-scripts', '--silent'], { cwd: folder });
  return { name: 'Vitest', folder, sandboxes: ['docker', 'host'] };
}

/** Timed inside a container of the project's image, so that none of Docker's own time counts for it. */
function bareOnDocker(folder: string, branch: string, command: string, image: string): number {
  const script = `mkdir -p ${ROOT}; cd ${ROOT}; tar -x; TIMEFORMAT=%R; { time sh -c "$0" >/dev/null 2>&1; } 2>&1`;
  const args = [
    'run',
    '--rm',
    '-i',
    '--network=none',
    '-e',
    'CI=true',
    '--entrypoint=bash',
    image,
    '-c',
    script,
    command,
  ];
  const input = execFileSync('git', ['archive', branch], { cwd: folder, maxBuffer: 2 ** 30 });
  const { status, stdout, stderr } = spawnSync('docker', args, { input, encoding: 'utf8' });
  const isExpected = (status === 0) === (branch === 'harmless') && Number(stdout) > 0;
  if (!isExpected) throw new Error(`The bare suite of ${branch} ended with ${status}: ${stdout}${stderr}`);
  return Number(stdout);
}

function bareOnHost(cwd: string, branch: string, command: string): Promise<number> {
  execFileSync('git', ['checkout', '--quiet', branch], { cwd });
  const env = { ...process.env, ...SUITE_ENV, CI: 'true' };
  return secondsOf(async () => spawnSync('sh', ['-c', command], { cwd, env, stdio: 'ignore' }));
}

async function measure({ name, folder, image }: Project, sandbox: Sandbox, rounds: number): Promise<Figure[]> {
  const ready = sandbox === 'docker' ? image : undefined;
  Object.assign(process.env, SUITE_ENV);
  const { change } = await gate({ repo: folder, base: 'start', head: 'start', sandbox, image: ready });
  if (!change) throw new Error(`The tests of ${name} do not run on ${sandbox}.`);
  const { suite, runtime } = change;
  const flags = ['--sandbox', sandbox, ...(ready ? ['--image', ready] : []), '--jobs', '1', '--analysis-seconds', '0'];
  const cases = [
    { branch: 'harmless', what: 'passes', status: 0, times: 1.1, plus: sandbox === 'docker' ? 1.5 : 0.7 },
    { branch: 'damaging', what: 'breaks a test', status: 1, times: 1.15, plus: 3 },
  ];
  const figures: Figure[] = [];
  for (const { branch, what, status, times, plus } of cases) {
    const check = async (): Promise<void> => {
      const args = ['check', '--base', 'start', '--head', branch, ...flags];
      const { code, stdout, stderr } = await patchdesk(args, { cwd: folder });
      if (code !== status) throw new Error(`${stdout}${stderr}`);
    };
    await check();
    const [bares, verdicts]: number[][] = [[], []];
    for (let round = 0; round < rounds; round++) {
      const digest = runtime.imageDigest;
      bares.push(
        digest ? bareOnDocker(folder, branch, suite.command, digest) : await bareOnHost(folder, branch, suite.command),
      );
      verdicts.push(await secondsOf(check));
    }
    const [bare, verdict] = [median(bares), median(verdicts)];
    const most = times * bare + plus;
    figures.push({
      measure: `A verdict on ${name}, ${sandbox}, for a change that ${what}`,
      value: `${rounded(verdict)} s; bare ${rounded(bare)} s`,
      target: { text: `${times} times plus ${plus} s: ${rounded(most)} s`, met: verdict <= most },
    });
  }
  return figures;
}

/** PATCHDESK_BENCH_BRANCHES names a further project, which is measured on Docker. */
export async function measureVerdict({ rounds }: Settings): Promise<Figure[]> {
  if (!hasSuites) return [notMeasured('A verdict', 'there is no image for suites')];
  const folder = process.env.PATCHDESK_BENCH_BRANCHES;
  const given: Project[] = folder ? [{ name: 'the given clone', folder, sandboxes: ['docker'] }] : [];
  const figures: Figure[] = [];
  for (const project of [pytestProject(), vitestProject(), ...given]) {
    for (const sandbox of project.sandboxes) figures.push(...(await measure(project, sandbox, rounds)));
  }
  return figures;
}
