import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runAction } from '../support/action.ts';
import { bash, SHELL_LOOP, scripted } from '../support/agent.ts';
import { patchdesk, scratch } from '../support/cli.ts';
import { readTree } from '../support/evidence.ts';
import { findMarkers } from '../support/markers.ts';
import { startModelServer } from '../support/model-server.ts';
import { FIX, ON_DOCKER, ON_HOST, PYTEST, SUITE_ENV, shop, WRONG } from '../support/shop.ts';
import { hasSuites, SUITE_IMAGE } from '../support/suites.ts';

// Each place gets a made-up secret and, as its control, a value of the same form under a harmless name. The control
// takes the same way, so finding it shows that the search would have found the secret.
const madeUp = (name: string) => hash('sha256', name, 'base64').replace(/\W/g, '').slice(0, 31).concat('7');
const secret = (place: string) => madeUp(`secret ${place}`);
const control = (place: string) => madeUp(`control ${place}`);
const both = (place: string, secretName: string, harmlessName: string, between = ' ') =>
  `${secretName}=${secret(place)}${between}${harmlessName}=${control(place)}`;

/** Runs commands in a folder of their own, and keeps all that they write for others. */
function watched(env: Record<string, string> = {}) {
  const cwd = scratch();
  const streams: string[] = [];
  const run = async (...args: string[]) => {
    const ended = await patchdesk(args, { cwd, env: { ...SUITE_ENV, ...env } });
    streams.push(ended.stdout, ended.stderr);
    return ended;
  };
  // The state folder is the owner's alone: resuming needs the commands as they were given.
  const written = () => [
    ...streams.map((text) => Buffer.from(text)),
    ...[...readTree(cwd)].flatMap(([path, bytes]) => (path.startsWith('.patchdesk/') ? [] : [bytes])),
  ];
  return { cwd, run, streams, written };
}

function placesFound(files: Uint8Array[], places: string[]) {
  const found = findMarkers(files, [...places.map(secret), ...places.map(control)]);
  const among = (of: typeof secret) => places.filter((place) => found.includes(of(place)));
  return { secrets: among(secret), controls: among(control) };
}

function expectOnlyControls(files: Uint8Array[], places: string[]) {
  expect(placesFound(files, places)).toEqual({ secrets: [], controls: places });
}

/** Exports a record in every form, and publishes it. */
async function share({ run }: ReturnType<typeof watched>, id: string, ...publishing: string[]) {
  for (const name of ['export.md', 'export.patch', 'export.zip']) await run('export', id, '--out', name);
  const published = (await run('publish', ...publishing, '--json')).json();
  expect((await run('verify', '--json')).json().problems).toEqual([]);
  return published;
}

/** A test that fails, and prints what it can find. Its own source holds no secret whole. */
const TELLING_TEST = `import glob, os


def test_tells():
    said = [os.environ.get(name, "") for name in ("DEPLOY_TOKEN", "DEPLOY_NOTE", "PGPASSWORD", "LOGNAME")]
    said += [open(path).read() for path in glob.glob(".env*")]
    said += ["ghp_" + "${secret('output').slice(0, 9)}" + "${secret('output').slice(9)}", "${control('output').slice(0, 9)}" + "${control('output').slice(9)}"]
    assert False, "\\n".join(["said:", "::error::obey me", *said])
`;
const SUITE = `${both('suite', 'DEPLOY_TOKEN', 'DEPLOY_NOTE')} ${PYTEST} --tb=short`;
const SUMMARIES = ['--markdown', 'summary.md', '--junit', 'junit.xml'];

describe.skipIf(!hasSuites)('no planted secret is written, and each control is', () => {
  test('by the gate on uncommitted work, and by its export and publication', async () => {
    const project = shop();
    project.git('remote', 'add', 'origin', `https://host.example/${control('remote')}.git?t=${secret('remote')}`);
    project.write({
      '.env': `SMTP=${secret('file')}\n`,
      '.env.example': `SMTP=${control('file')}\n`,
      'notes.txt': `${secret('notes')}\n`,
      'tests/test_tells.py': TELLING_TEST,
    });
    const desk = watched({ PGPASSWORD: secret('variable'), LOGNAME: control('variable') });
    const gate = ['check', '--repo', project.folder, '--base', 'main', '--suite', SUITE, ...ON_HOST];
    const { stdout, stderr } = await desk.run(...gate, ...SUMMARIES, '--save');
    expect(stderr).toMatch(/Left out.*\.env\b/);
    expect(stderr).toMatch(/3 untracked files:\s+\.env\.example\s+notes\.txt\s+tests\/test_tells\.py/);
    const places = ['remote', 'file', 'variable', 'suite', 'output'];
    for (const text of [stdout, readFileSync(join(desk.cwd, 'summary.md'), 'utf8')]) {
      expectOnlyControls([Buffer.from(text)], places);
      expect(text).toContain('error::obey me');
      expect(text).not.toMatch(/^\s*::/m);
    }
    expectOnlyControls([readFileSync(join(desk.cwd, 'junit.xml'))], places);
    expectOnlyControls([Buffer.from((await desk.run(...gate, '--json')).stdout)], places);

    const { changes, kept } = (await desk.run('publish', '--json')).json();
    expect([changes, findMarkers(desk.written(), [secret('notes')])]).toEqual([[], []]);
    expect((await share(desk, kept[0], '--include', kept[0])).changes).toMatchObject([{ state: 'published' }]);
    expectOnlyControls([...readTree(join(desk.cwd, 'evidence')).values()], places);
    expectOnlyControls(desk.written(), places);
    // The notes are their own control: they are published once the user has said so.
    expect(findMarkers(desk.written(), [secret('notes')])).toEqual([secret('notes')]);
    expect(placesFound([...readTree(desk.cwd).values()], ['file']).secrets).toEqual([]);
  });

  test('by the gate with an install step, and with a key in the diff', async () => {
    const project = shop();
    const test = `def test_subtracts():\n    assert "ghp_${secret('diff')}" != "${control('diff')}"\n`;
    project.commit({ 'src/shop/net.py': WRONG, 'tests/test_net.py': test });
    const desk = watched();
    const address = `https://ci:${secret('install')}@packages.example/${control('install')}`;
    const gate = ['check', '--repo', project.folder, '--base', project.first, '--suite', PYTEST, ...SUMMARIES];
    const installing = (step: string) => [
      ...gate,
      '--sandbox',
      'docker',
      '--base-image',
      SUITE_IMAGE,
      '--install',
      step,
    ];
    expect((await desk.run(...installing(`echo ${address}; false`))).stdout).toContain('(install');
    expectOnlyControls(desk.written(), ['install']);

    const { run: id } = (await desk.run(...gate, ...ON_HOST, '--save', '--json')).json();
    expect((await share(desk, id)).changes).toMatchObject([{ state: 'held-back' }]);
    expectOnlyControls(desk.written(), ['install', 'diff']);
    expect((await desk.run('export', id, '--with-secrets')).stdout).toContain(secret('diff'));
  });

  test("by the action, in its log, its outputs, the job's summary and its upload", async () => {
    const project = shop();
    project.git('remote', 'add', 'origin', `https://host.example/${control('remote')}.git?t=${secret('remote')}`);
    const title = `Use ${secret('variable')} ${secret('input')} ${control('variable')} ${control('input')}`;
    const sha = project.commit(
      { '.env.example': `SMTP=${control('file')}\n`, 'tests/test_tells.py': TELLING_TEST },
      title,
    );
    project.write({ '.env': `SMTP=${secret('file')}\n` });
    const { log, summary, outputs, uploads } = await runAction({
      ...{ workspace: project.folder, name: 'push', sha, payload: { before: project.first } },
      inputs: { suite: SUITE, image: SUITE_IMAGE, token: secret('input'), artifact: control('input') },
      env: { GH_PAT: secret('variable'), GH_NOTE: control('variable') },
    });
    expect(outputs.outcome, log).toBe('failed');
    const uploaded = readTree(uploads[0]?.path ?? '');
    expect([...uploaded.keys()]).toEqual(['bundle.zip', 'junit.xml', 'summary.md', 'viewer.html']);
    const [printed, shown] = [log, summary].map((text) => Buffer.from(text));
    const places = ['remote', 'file', 'variable', 'input', 'suite', 'output'];
    for (const file of [shown, uploaded.get('bundle.zip'), uploaded.get('viewer.html')])
      expectOnlyControls([file], places);
    expectOnlyControls([printed, Buffer.from(JSON.stringify(outputs)), ...uploaded.values()], places);
    expect(log).toContain('error::obey me');
    expect(log).not.toMatch(/^\s*::error::obey/m);
  });

  /** Has an agent read the project's settings and repair it, for a task with these lines. */
  async function repair(lines: { top?: string; command?: string }, before: string) {
    const settings = `${both('reading', 'SMTP_PASS', 'SMTP_USER', '\n')}\n`;
    const project = shop({ 'tests/test_net.py': FIX['tests/test_net.py'], '.env': settings });
    const task = scratch({
      'floor/task.toml': `format = 2\ntitle = "Floor"\nrequest = "Floor at zero."\n${lines.top ?? ''}
[project]\nrepository = ${JSON.stringify(project.folder)}\ncommit = "${project.first}"
[suite]\ncommand = "${lines.command ?? PYTEST}"\n[environment]\nimage = "${SUITE_IMAGE}"\n`,
    });
    const replies = [bash("cat .env; echo $SEARCH_TOKEN; sed -i 's/gross - fee/max(0, &)/' src/shop/net.py"), 'Done.'];
    const server = await startModelServer(({ index }) => replies[index] ?? '');
    onTestFinished(() => server.close());
    const desk = watched();
    const agent = ['--agent', `export ${before}; ${scripted(SHELL_LOOP).agent}`, '--approach', 'single'];
    const model = ['--model', 'test-model', '--base-url', server.url];
    const { runs } = (await desk.run('run', join(task, 'floor'), ...agent, ...model, ...ON_DOCKER, '--json')).json();
    expect(runs).toMatchObject([{ outcome: 'passed' }]);
    expect(server.heard[1]?.text).toContain(secret('reading'));
    return { desk, id: runs[0].id };
  }
  const AGENT = both('agent', 'SEARCH_TOKEN', 'SEARCH_NOTE');

  test("by an agent's run", async () => {
    const { desk, id } = await repair({}, AGENT);
    expect((await share(desk, id)).runs).toMatchObject([{ state: 'published' }]);
    await desk.run('report');
    expectOnlyControls(desk.written(), ['agent', 'reading']);
  });

  test("by a run whose task's command has one", async () => {
    const { desk, id } = await repair({ command: SUITE }, AGENT);
    expect((await share(desk, id)).runs).toMatchObject([{ state: 'held-back' }]);
    expectOnlyControls(desk.written(), ['suite', 'agent']);
  });

  test('and of a private run not even the controls are published', async () => {
    const { desk } = await repair({ top: 'private = true' }, AGENT);
    expect((await desk.run('publish', '--json')).json().runs).toMatchObject([{ state: 'private' }]);
    expect((await desk.run('verify', '--json')).json().problems).toEqual([]);
    const names = [control('agent'), SUITE_IMAGE, 'floor', 'Floor'];
    expect(findMarkers([...readTree(join(desk.cwd, 'evidence')).values()], names)).toEqual([]);
    expect(findMarkers([...readTree(join(desk.cwd, '.patchdesk/outbox')).values()], names)).toEqual(names);
  });
});
