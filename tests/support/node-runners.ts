import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from 'vitest';
import { cover } from '../../runner/src/runners/node/attach.ts';
import type { Coverage } from '../../runner/src/runners/runner.ts';
import { openCopy } from '../../runner/src/sandbox/host/environment.ts';
import { runSuite, type SuiteJob } from '../../runner/src/suites/run.ts';
import { Repository } from '../../runner/src/system/repository.ts';
import { testsOf } from '../../shared/judge/suite/tries.ts';

const PACKAGES = ['vitest@3', 'jest@30', 'mocha@11', 'ava@6', 'c8@10', 'tsx@4'];

/** A folder with other versions of them can be named. */
const given = process.env.PATCHDESK_TEST_NODE_RUNNERS;
const installed = given ?? mkdtempSync(join(tmpdir(), 'node-runners-'));

beforeAll(async () => {
  if (given) return;
  const flags = ['--prefix', installed, '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'];
  await promisify(execFile)('npm', ['install', ...flags, ...PACKAGES]);
}, 600_000);

afterAll(() => void (given || rmSync(installed, { recursive: true })));

/** Runs `npm test` on the host, in a project of these files. */
export async function run(
  scripts: string | Record<string, string>,
  files: Record<string, string>,
  job: Pick<SuiteJob, 'selection' | 'watched' | 'attach'> = {},
) {
  const manifest = JSON.stringify({ scripts: typeof scripts === 'string' ? { test: scripts } : scripts });
  const repository = await Repository.open();
  const all = Object.entries({ 'package.json': manifest, ...files });
  const entries = await Promise.all(all.map(([path, text]) => repository.store(path, text)));
  const tree = await repository.snapshot(await repository.edit(null, [], entries));
  const environment = await openCopy({ spec: {}, start: tree }, tree);
  try {
    const command = `ln -s '${installed}/node_modules' . && npm test`;
    const suite = { command, runner: 'node', seconds: 120 };
    const report = await runSuite(environment, { suite, tree, isDistinct: true, ...job });
    const statuses = Object.fromEntries([...testsOf(report)].map(([id, { status }]) => [id, status]));
    return { ...report, statuses, lacking: report.files.flatMap(({ lacking = [] }) => lacking) };
  } finally {
    await environment.close();
  }
}

/** The same, with the coverage of some sources. `linesOf` takes the test file that the lines are laid on. */
export async function measure(script: string, files: Record<string, string>, sources: string[]) {
  let coverage: Coverage = { measured: [], covered: [] };
  const report = await run(script, files, {
    async attach(job) {
      const attachment = await cover({ ...job, sources });
      const read: typeof attachment.read = (ran) => {
        coverage = attachment.readCoverage(ran);
        return attachment.read(ran);
      };
      return { ...attachment, read };
    },
  });
  const linesOf = (path: string, file?: string): number[] =>
    coverage.covered.flatMap((each) => (each.path === path && (!file || each.file === file) ? each.lines : []));
  return { ...report, measured: coverage.measured, linesOf };
}
