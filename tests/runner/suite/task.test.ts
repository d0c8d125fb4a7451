import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { workspaceAt } from '../../../runner/src/system/workspace.ts';
import { deriveRun } from '../../../shared/evidence/derived/run.ts';
import { patchdesk, scratch } from '../../support/cli.ts';
import {
  FIX,
  FIXED,
  NO_ANALYSIS,
  ON_DOCKER,
  ON_HOST,
  PYTEST,
  SUITE_ENV,
  shop,
  TESTS,
  WRONG,
} from '../../support/shop.ts';
import { hasSuites } from '../../support/suites.ts';

const FLOOR = 'tests/test_net.py::test_floor';

function patchOf(project, changes) {
  project.git('switch', '--quiet', '--detach', project.first);
  return project.git('diff', '--binary', project.first, project.commit(changes));
}

describe.skipIf(!hasSuites)('a suite task', () => {
  test('goes from a commit through check, validate, run, sealing, replay, export and report', async () => {
    const project = shop();
    const fix = project.commit(FIX, 'Floor at zero');
    const cwd = scratch();
    const folder = join(cwd, 'floor');
    const run = (...args: string[]) => patchdesk(args, { cwd, env: SUITE_ENV });
    const made = await project.run('init', folder, '--commit', fix, '--suite', PYTEST, ...ON_DOCKER);
    expect(made.stdout).toContain(`The starting code fails (1):\n  ${FLOOR}`);
    const toml = join(folder, 'task.toml');
    writeFileSync(toml, readFileSync(toml, 'utf8').replace('private = true', ''));

    // It also adds a binary file, renames one, and rewrites the tests so that they would pass.
    const weak = {
      'tests/test_net.py': TESTS.replace('== 3', '>= 3'),
      'logo.bin': Uint8Array.of(0, 255),
      'latin.txt': Uint8Array.of(0xe9, 10),
    };
    const wrong = patchOf(project, { 'src/shop/net.py': WRONG, ...weak });
    const right = patchOf(project, { 'src/shop/net.py': null, 'src/shop/net/__init__.py': FIXED });
    writeFileSync(join(cwd, 'windows.patch'), Buffer.from(`\ufeff${right.replaceAll('\n', '\r\n')}`, 'utf16le'));
    expect(
      (await run('check', 'floor', '--patch', 'windows.patch', '--json', ...ON_HOST, ...NO_ANALYSIS)).json(),
    ).toMatchObject({
      outcome: 'passed',
      fixed: [FLOOR],
      total: 5,
    });
    expect((await run('validate', 'floor', '--json', ...ON_HOST)).json().tasks[0].valid).toBe(true);

    const answers = [
      { model: 'wrong', patch: wrong.replace(/diff --git a\/latin[\s\S]*?(?=diff --git)/, '') },
      { model: 'right', reply: `\`\`\`python\n${FIXED}\`\`\`` },
      { model: 'astray', patch: right.replaceAll('src/shop', '../shop') },
    ];
    writeFileSync(
      join(cwd, 'answers.jsonl'),
      answers.map((each) => JSON.stringify({ task: 'floor', ...each })).join('\n'),
    );
    const { runs } = (await run('run', 'floor', '--answers', 'answers.jsonl', '--json', ...ON_DOCKER)).json();
    expect(runs.map(({ outcome, reason }) => [outcome, reason])).toEqual([
      ['failed', 'test-failed'],
      ['passed', 'all-passed'],
      ['rejected', 'does-not-apply'],
    ]);

    const catalog = await openCatalog(workspaceAt({}, cwd));
    const forged = await catalog.readRun(catalog.findRun(runs[1].id));
    expect((await deriveRun(forged, {})).problems).toEqual([]);
    forged.attempts[0].exchange.reply = answers[1].reply.replace(FIXED, WRONG);
    expect((await deriveRun(forged, {})).problems).toMatchObject([
      { detail: expect.stringContaining('a different patch') },
    ]);

    expect((await run('publish', '--seal')).code).toBe(0);
    const published = readdirSync(join(cwd, 'evidence'), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const holdsHiddenTest = () =>
      published.some((entry) => readFileSync(join(entry.path, entry.name), 'utf8').includes('net(1, 2) == 0'));
    expect(holdsHiddenTest()).toBe(false);
    expect((await run('verify', 'evidence', '--json')).json().problems).toEqual([]);
    await run('disclose', '--all');
    expect(readFileSync(join(cwd, 'evidence', runs[0].bundle, 'hidden.json'), 'utf8')).toContain('net(1, 2) == 0');
    expect((await run('verify', 'evidence', '--json')).json()).toMatchObject({
      problems: [],
      answers: { verdicts: 'yes' },
    });

    const bundle = join('evidence', runs[0].bundle);
    expect((await run('replay', bundle, ...ON_DOCKER)).stderr).toContain('--repo PATH');
    expect((await run('replay', bundle, '--repo', 'nope')).stderr).toContain('there is no folder nope');
    expect((await run('replay', bundle, '--no-suites')).stderr).toContain('--no-suites leaves out all');
    expect((await run('replay', bundle, '--repo', project.folder, '--json', ...ON_DOCKER)).json()).toMatchObject({
      agrees: true,
      runs: [{ withheld: 0 }],
    });

    await run('run', 'quiz-leaderboard', '--baseline', 'reference', '--sandbox', 'wasm');
    await run('publish');
    const replay = (...flags) => run('replay', 'evidence', '--sandbox', 'wasm', '--json', ...flags);
    const [mixed, calls] = [await replay(), await replay('--no-suites')];
    expect([mixed.code, mixed.json()]).toMatchObject([3, { agrees: false, runs: [{ result: 'agrees' }] }]);
    expect(mixed.json().skipped).toContainEqual(expect.objectContaining({ run: runs[0].id }));
    expect([calls.code, calls.json()]).toMatchObject([0, { runs: [{ result: 'agrees' }], skipped: [] }]);

    project.git('switch', '--quiet', '--detach', project.first);
    expect((await run('export', runs[1].id, '--out', 'right.patch')).code).toBe(0);
    project.git('apply', join(cwd, 'right.patch'));
    expect(readFileSync(join(project.folder, 'src/shop/net.py'), 'utf8')).toBe(FIXED);
    expect((await run('export', runs[0].id, '--format', 'markdown')).stdout).toContain('Set aside');
    expect((await run('report')).stdout).toMatch(/right[\s\S]*1\/1|1 of 1/);
  });

  test('may have call checks too, and both kinds must pass', async () => {
    const project = shop();
    const cwd = scratch({
      'both/task.toml': `format = 2\ntitle = "A"\nrequest = "B"\nsetup = "import sys; sys.path.insert(0, 'src'); from shop.net import net"
[project]\nrepository = ${JSON.stringify(project.folder)}\ncommit = "${project.first}"\n[suite]\ncommand = "${PYTEST}"
[[checks]]\nid = "floor"\ncall = "net(1, 2)"\nreturns = "0"\n`,
    });
    const check = async (...flags: string[]) =>
      (
        await patchdesk(['check', 'both', '--json', ...ON_DOCKER, ...NO_ANALYSIS, ...flags], { cwd, env: SUITE_ENV })
      ).json();
    expect(await check()).toMatchObject({ outcome: 'failed', reason: 'wrong-value', passed: 4, total: 5 });
    project.write({ 'src/shop/net.py': FIXED });
    expect(await check('--source', project.folder)).toMatchObject({ outcome: 'passed', passed: 5, fixed: ['floor'] });
  });
});
