import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { whyUnreplayable } from '../../../runner/src/checking/replay/sources.ts';
import { note, print, printJson, toSummary } from '../../../runner/src/cli/output.ts';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { openOutbox } from '../../../runner/src/publish/outbox.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { sanitize } from '../../../runner/src/publish/sanitize/sanitize.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { publicNameOf } from '../../../runner/src/system/clones.ts';
import { reportingTo, terminal } from '../../../runner/src/system/events.ts';
import { isCredentialFile } from '../../../runner/src/system/secrets.ts';
import type { Change } from '../../../shared/formats/change.ts';
import { splitPatch } from '../../../shared/judge/suite/patch.ts';
import { changeToMarkdown } from '../../../shared/present/change/markdown.ts';
import { newWorkspace, operator, planOf, publishRuns, readTree, recordRuns } from '../../support/evidence.ts';
import { findMarkers } from '../../support/markers.ts';
import { sampleChange } from '../../support/sample-change.ts';
import { HIDDEN_MARKERS, sampleRun, sampleTask, sampleValidation } from '../../support/sample-runs.ts';

// Made up, and joined from pieces, so that no scanner takes this file for a leak.
const RANDOM = ['q7Lm2Zr9', 'Xv4Tb8Kc', '5Wn3Hy6P', 'd1Gs7Jf2'].join('');
const WORD = 'marmalade';

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  terminal.confirm = undefined;
});

async function publishChange(change: Change) {
  const workspace = newWorkspace();
  await openOutbox(workspace).addChange(change);
  const { entries } = await publish(workspace, { signer: operator });
  expect((await verifyPlace(workspace.evidence)).problems).toEqual([]);
  const catalog = await openCatalog(workspace);
  const recorded = await catalog.readChange(catalog.changes[0]);
  return { entry: entries[0], files: [...readTree(workspace.evidence).values()], recorded };
}

const withCommand = (command: string, log = ''): Change => {
  const change = sampleChange('one', { passes: false, log });
  return { ...change, suite: { ...change.suite, command, environment: { install: [command] } } };
};

describe('a command', () => {
  test.each([
    `DEPLOY_TOKEN=${WORD} pytest`,
    `export PGPASSWORD='${WORD}'; pytest`,
    `SMTP_PASS="${WORD}" GH_PAT=${WORD} pytest`,
    `pytest --api-token ${WORD}`,
    `pytest --db-password=${WORD}`,
    `pip install -i https://ci:${WORD}@packages.example/simple .`,
    `pip install "git+https://host.example/a.git?private_token=${WORD}"`,
    `npm config set //host.example/:_authToken ${WORD}`,
    `curl -sS -u ci:${WORD} host.example`,
    `curl -H 'Authorization: Bearer ${WORD}' host.example`,
  ])('loses its secret, and so does what the tests print: %s', async (command) => {
    const change = withCommand(command, `logging in with ${WORD}.`);
    const { entry, files, recorded } = await publishChange(change);
    expect(entry).toMatchObject({ state: 'published' });
    expect(findMarkers(files, [WORD, 'logging in with'])).toEqual(['logging in with']);
    expect(JSON.stringify(sanitize(change))).not.toContain(WORD);
    expect(whyUnreplayable({ kind: 'change', bundle: '', change: recorded }, new Map())).toContain('redacted');
  });

  test.each([
    'SECRET_KEY=not-a-real-key DB_PASSWORD=postgres API_TOKEN=test pytest',
    'NPM_TOKEN=$NPM_TOKEN pip install -i "https://$PIP_USER:$PIP_PASSWORD@packages.example/simple" .',
    'GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/ci.json TOKEN_FILE=token.txt pytest --sort-key=created',
    'pytest tests/test_auth.py::TestToken::test_password -k "token and refresh" && npm run test:auth:unit',
    'pip install git+ssh://git@host.example/a.git@4f9c2b7e1d8a6035c4e2f1b9a7d3c5e8f0a1b2c3',
  ])('that sets no secret stays as it is: %s', async (command) => {
    const change = withCommand(command);
    expect((await publishChange(change)).recorded).toEqual(change);
  });
});

test('a committed file of credentials holds its change back', async () => {
  const change = sampleChange('one', { after: `DB_PASSWORD=${WORD}\n` });
  expect((await publishChange(change)).entry).toMatchObject({ state: 'published' });
  const { entry, files } = await publishChange(JSON.parse(JSON.stringify(change).replaceAll('add.py', '.env')));
  expect(entry).toMatchObject({ state: 'held-back', reason: expect.stringContaining('a key in .env') });
  expect(findMarkers(files, [WORD])).toEqual([]);
});

test.each([
  [`https://host.example/a.git?private_token=${WORD}`, 'https://host.example/a.git'],
  [`https://${WORD}@host.example/a.git#${WORD}`, 'https://host.example/a.git'],
  [`https://me:${WORD}/x?y@z@host.example/a.git`, 'https://host.example/a.git'],
  [`ssh://git:${WORD}@host.example:22/a.git`, 'ssh://git@host.example:22/a.git'],
  ['https://host.example:8443/@team/a.git', 'https://host.example:8443/@team/a.git'],
  ['git@host.example:team/a.git', 'git@host.example:team/a.git'],
])('the remote %s is recorded as %s', (remote, name) => {
  expect(publicNameOf(remote)).toBe(name);
});

test('files are known as credentials by their names, and templates and code are not', () => {
  const credentials = [
    '.env',
    'api/.env.local',
    'prod.env',
    '.npmrc',
    'tls/site.key',
    '.aws/config',
    'secrets.yaml',
    'id_rsa.bak',
  ];
  const others = [
    '.env.example',
    'secrets.py',
    'tests/test_credentials.py',
    'environment.yml',
    'keys.ts',
    'id_rsa_test.go',
  ];
  expect([...credentials, ...others].filter(isCredentialFile)).toEqual(credentials);
});

describe('uncommitted work', () => {
  const saved = async () => {
    const workspace = newWorkspace();
    await openOutbox(workspace).addChange({ ...sampleChange('work'), head: null, untracked: ['notes.txt'] });
    const run = await sampleRun('checked');
    await openOutbox(workspace).addPlan(planOf([run]));
    await openOutbox(workspace).addRun(run, { untracked: [] });
    return workspace;
  };

  test('is in no entry until it is included, and its untracked files are listed before', async () => {
    const workspace = await saved();
    expect(await publish(workspace, { signer: operator })).toMatchObject({ entries: [], kept: ['checked', 'work'] });
    const said: string[] = [];
    const include = () =>
      reportingTo(
        (event) => event.kind === 'notice' && said.push(event.text),
        () => publish(workspace, { signer: operator, include: ['wor', 'checked'] }),
      );
    terminal.confirm = async () => !said.join().includes('notes.txt');
    await expect(include()).rejects.toThrow('Nothing was published');
    terminal.confirm = undefined;
    expect((await include()).kept).toEqual([]);
    const report = await verifyPlace(workspace.evidence);
    expect(report).toMatchObject({ problems: [], changes: { published: 1 }, runs: { published: 1 } });
  });
});

test.each([
  ['private = true', []],
  ['private = false', ['sums', 'Sums are wrong']],
])('a task that says %s after it was run and validated shows %j', async (line, shown) => {
  const workspace = newWorkspace();
  const [outbox, run, folder] = [openOutbox(workspace), await sampleRun('one'), join(workspace.folder, 'task')];
  await outbox.addPlan(planOf([run]), { tasks: [{ ...run.task, folder }] });
  await outbox.addRun(run);
  await outbox.addValidation(sampleValidation(run.task), folder);
  mkdirSync(folder);
  writeFileSync(join(folder, 'task.toml'), `\uFEFFformat = 2\r\ntitle = "A"\r\nrequest = "B"\r\n${line}\r\n`);
  await publish(workspace, { signer: operator });
  expect((await verifyPlace(workspace.evidence)).problems).toEqual([]);
  expect(findMarkers([...readTree(workspace.evidence).values()], ['sums', 'Sums are wrong'])).toEqual(shown);
});

test('a seal holds for a task that was edited, and for no other task', async () => {
  const workspace = newWorkspace();
  const runOf = async (name: string, id: string) =>
    sampleRun(name, { campaign: name, task: await sampleTask({ id, request: name }) });
  const found = () => findMarkers([...readTree(workspace.evidence).values()], HIDDEN_MARKERS);
  await publishRuns(workspace, [await runOf('first', 'sums')], { seal: true });
  await publishRuns(workspace, [await runOf('edited', 'sums')]);
  expect(found()).toEqual([]);
  await publishRuns(workspace, [await runOf('other', 'copy')]);
  expect(found()).not.toEqual([]);
});

test('every file of a bundle is on the disk before the index lists it', async () => {
  const workspace = newWorkspace();
  const [bundle] = await recordRuns(workspace, [await sampleRun('one')]);
  const handle = await open(import.meta.filename);
  await handle.close();
  const early: boolean[] = [];
  vi.spyOn(Object.getPrototypeOf(handle), 'sync').mockImplementation(async () => {
    early.push(!existsSync(join(workspace.evidence, 'index')));
  });
  await publish(workspace, { signer: operator });
  expect(early).toEqual([...readTree(join(workspace.evidence, bundle))].map(() => true));
});

describe('what is written for others', () => {
  test.each([
    ['a known form, which Markdown would escape', `ghp_${RANDOM}`],
    ["a vendor's form that only Secretlint knows", `shpat_${RANDOM}`],
    ['a variable', `SMTP_PASS=${RANDOM}`],
  ])('lacks %s', (_, secret) => {
    const change = { ...sampleChange('one', { passes: false, log: `got ${secret}` }), title: `Use ${secret}` };
    expect(changeToMarkdown(change)).toContain(RANDOM);
    expect(toSummary(change, changeToMarkdown)).not.toContain(RANDOM);
  });

  test.each(['GH_PAT', 'SMTP_PASS', 'PGPASSWORD', 'MYSQL_PWD', 'SECRET_KEY_BASE'])('lacks the value of %s', (name) => {
    expect(sanitize(`got ${RANDOM}`)).toContain(RANDOM);
    vi.stubEnv(name, RANDOM);
    expect(sanitize(`got ${RANDOM}`)).toBe('got [redacted:key]');
  });

  test('keeps a patch readable when a private key in it goes', () => {
    const key = ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----\n`).join(`${RANDOM}${RANDOM}\nZq4=\n`);
    const { patch } = sanitize(sampleChange('one', { after: `${key}rest\n` })).diff;
    expect(patch).not.toMatch(new RegExp(`${RANDOM}|Zq4=`));
    expect(splitPatch(patch)[0]?.parsed.hunks[0]?.lines.at(-1)).toBe('+rest');
  });

  test('holds no line that a CI service obeys, and JSON keeps its value', () => {
    const text = '::error::one\n    ::add-mask::two\nsee ##[error]three ##vso[task.complete] a.py::test_b';
    const written: string[] = [];
    for (const stream of [process.stdout, process.stderr])
      vi.spyOn(stream, 'write').mockImplementation((each) => written.push(String(each)) > 0);
    print(text);
    note(text);
    printJson({ text });
    for (const each of [...written, toSummary(text, String)]) {
      expect(each).not.toMatch(/^\s*::|##\w*\[/m);
      expect(each).toMatch(/one.*two.*three.*a\.py::test_b/s);
    }
    expect(JSON.parse(written[2] ?? '')).toEqual({ text });
  });
});
