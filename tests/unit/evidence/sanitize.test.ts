import { generateKeyPairSync } from 'node:crypto';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { HOME } from '../../../runner/src/environments/image/layout.ts';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { Scanner } from '../../../runner/src/publish/sanitize/scanner.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { resolveTasks } from '../../../runner/src/tasks/resolve.ts';
import { utf8 } from '../../../shared/digest.ts';
import { packRun } from '../../../shared/evidence/bundle/pack.ts';
import { zipFiles } from '../../../shared/evidence/bundle/zip.ts';
import { REPOSITORY } from '../../support/cli.ts';
import { newWorkspace, operator, readTree, recordRuns } from '../../support/evidence.ts';
import { findMarkers } from '../../support/markers.ts';
import { asLive, type Sketch, sampleRun, sampleTask } from '../../support/sample-runs.ts';

// None of these is real. They are joined from pieces, so that no scanner takes this file for a leak.
const RANDOM = ['q7Lm2Zr9', 'Xv4Tb8Kc', '5Wn3Hy6P', 'd1Gs7Jf2'].join('');
const KNOWN = `known/${[...RANDOM].reverse().join('')}`;
const PEM = generateKeyPairSync('ed25519').privateKey.export({ format: 'pem', type: 'pkcs8' }).toString();

/** A text as it might be echoed, and the part of it that must go. */
const PLANTED: [string, string][] = [
  [`the key ${KNOWN} is wrong`, KNOWN],
  [`?q=${encodeURIComponent(KNOWN)}`, encodeURIComponent(KNOWN)],
  [Buffer.from(`me:${KNOWN}`).toString('base64'), KNOWN],
  [`first line\nsk-proj-${RANDOM}`, RANDOM],
  ['Authorization: Bearer plantedbearervalue', 'plantedbearervalue'],
  ['{"x-api-key": "planted-header-77"}', 'planted-header-77'],
  ['postgres://admin:plantedpassword@db.acme.com/x', 'plantedpassword'],
  ['https://api.acme.com/v1?api_key=plantedquery&x=1', 'plantedquery'],
  [PEM, PEM.split('\n')[1] ?? ''],
  ['organization org-PlantedOrg7Q2x9 has no quota', 'PlantedOrg7Q2x9'],
  ['{"project_id": "planted-project-5"}', 'planted-project-5'],
  ['File "/home/plantedname/work/x.py"', 'plantedname'],
  ['C:\\Users\\plantedwindows\\x.py', 'plantedwindows'],
  ['http://planted-gpu.corp.internal:8000/v1', 'planted-gpu'],
];

afterEach(() => vi.unstubAllEnvs());

async function publishOne({ isLive = false, ...sketch }: Sketch & { isLive?: boolean }, beforePublishing = () => {}) {
  const workspace = newWorkspace();
  const recorded = await sampleRun('one', sketch);
  const run = isLive ? asLive(recorded) : recorded;
  await recordRuns(workspace, [run], { secrets: [KNOWN] });
  beforePublishing();
  const { entries } = await publish(workspace, { signer: operator });
  expect((await verifyPlace(workspace.evidence)).problems).toEqual([]);
  return {
    run,
    entry: entries.at(-1),
    files: [...readTree(workspace.evidence).values()],
    catalog: await openCatalog(workspace),
  };
}

test('planted secrets appear nowhere in the output, and do appear when sanitizing is left out', async () => {
  const text = PLANTED.map(([echo]) => echo).join('\n');
  const markers = PLANTED.map(([, marker]) => marker);
  const { run, files, catalog } = await publishOne({
    tries: ['*', '+'],
    model: '/Users/plantedname/models/tiny.gguf',
    isLive: true,
    exchange: { reply: text, summary: text, detail: text },
    observation: { stdout: { text, cut: false }, stderr: { text, cut: false } },
  });
  const listed = catalog.findRun('one');
  expect(listed).toMatchObject({ state: 'published', summary: { model: '[redacted:home]/models/tiny.gguf' } });
  expect(findMarkers([...files, await catalog.zip(listed)], markers)).toEqual([]);
  const reply = JSON.parse((await catalog.readRun(listed)).attempts[0]?.exchange?.reply ?? '');
  expect(reply.choices[0].message.content).toContain('Authorization: Bearer [redacted:authorization]\n');

  const unsanitized = Object.entries((await packRun(run)).files).map(([name, each]): [string, Uint8Array] => [
    name,
    utf8(each),
  ]);
  expect(findMarkers([zipFiles(unsanitized)], markers)).toEqual(markers);
});

describe('a secret that cannot be redacted holds the run back, with its outcome and the place', () => {
  const inTask = async (text: string) => ({
    task: await sampleTask({ files: { 'sums.py': '', 'settings.py': `A = 1\nB = """${text}"""\n` } }),
  });

  test.each<[string, () => Sketch | Promise<Sketch>]>([
    ["a key in the task's file settings.py, line 2", () => inTask(KNOWN)],
    ["a private key in the task's file settings.py, line 2", () => inTask(PEM)],
    ["credentials in a URL in the task's file settings.py", () => inTask(`postgres://app:${RANDOM}@db.acme.com`)],
    ["a key in the task's title", async () => ({ task: await sampleTask({ title: KNOWN }) })],
    ["a key in the task's id", async () => ({ task: await sampleTask({ id: KNOWN }) })],
    ['a key in sums.py of attempt 1, line 3', () => ({ comment: `# ghp_${RANDOM}\n` })],
    ['a key in what check twos observed', () => ({ observation: { end: { kind: 'returned', value: `'${KNOWN}'` } } })],
  ])('%s', async (place, sketch) => {
    const { run, entry, files, catalog } = await publishOne({ ...(await sketch()), tries: ['*'] });
    expect(entry).toMatchObject({
      state: 'held-back',
      bundle: null,
      summary: { outcome: run.outcome },
      reason: expect.stringContaining(place),
    });
    expect(findMarkers(files, [KNOWN, RANDOM, PEM.split('\n')[1] ?? ''])).toEqual([]);
    await expect(catalog.zip(catalog.findRun('one'))).rejects.toThrow(/held-back/);
  });

  test('also one that the environment shows only when publishing', async () => {
    const { entry, files } = await publishOne({ exchange: { summary: RANDOM } }, () =>
      vi.stubEnv('LATE_API_KEY', RANDOM),
    );
    expect(entry).toMatchObject({ state: 'held-back', reason: expect.stringContaining('a key in run.json') });
    expect(findMarkers(files, [RANDOM])).toEqual([]);
  });
});

describe('what is no secret stays', () => {
  test('made-up tokens of a fixture, also where the prompt and the output repeat them', async () => {
    const text = [
      'Authorization: Bearer expired-token-123',
      'api_key = "sk-test-0000000000000000"',
      'AKIAIOSFODNN7EXAMPLE https://user:hunter2@shop.example /home/alice/notes.txt',
    ].join('\n');
    const task = await sampleTask({ files: { 'sums.py': '', 'fixture.py': text } });
    const { run, catalog } = await publishOne({
      task,
      isLive: true,
      observation: { stdout: { text, cut: false } },
    });
    expect(catalog.findRun('one').state).toBe('published');
    expect(await catalog.readRun(catalog.findRun('one'))).toEqual(run);
  });

  test('everything in the shipped tasks, their references and their near misses', async () => {
    const scanner = new Scanner([], { environment: {}, home: '/root', host: 'api' });
    const tasks = await resolveTasks([`${REPOSITORY}runner/tasks`]);
    expect(tasks.map(({ task }) => task.id)).toContain('token-refresh');
    const found = tasks.flatMap(
      ({ folder: _, ...loaded }) => scanner.findCertain(JSON.stringify(loaded), loaded.task.id) ?? [],
    );
    expect(found).toEqual([]);
  });

  test.each(['root', 'python', 'vm', 'localhost', 'build'])('ordinary words, on a machine called %s', (name) => {
    const scanner = new Scanner(['ollama', 'none', ''], {
      environment: { SORT_KEY: 'name' },
      home: `/${name}`,
      host: name,
    });
    const text = `The square ${name} of ${name}.left in a/${name}/b, ${name}/2, none, ollama, api_key=self.api_key, threading.local()`;
    expect(scanner.redact(text)).toBe(text);
    expect(scanner.findCertain(`open("/${name}/x") http://${name}/`, 'a.py')).toBeNull();
  });
});

test("this machine's own names go, and count as sure where they are distinctive", () => {
  const scanner = new Scanner([], {
    environment: { NEBIUS_PROJECT_ID: 'p77-of-acme-9' },
    home: '/srv/people/mira',
    host: 'gpu-box-17',
  });
  expect(scanner.redact('gpu-box-17: /srv/people/mira/x in p77-of-acme-9; gpu-box-170 /srv/people/miranda')).toBe(
    '[redacted:host]: [redacted:home]/x in [redacted:account]; gpu-box-170 /srv/people/miranda',
  );
  expect(scanner.findCertain('ROOT = "/srv/people/mira"', 'a.py')).toBe('a home path in a.py');
  const plain = new Scanner([], { environment: {}, home: '/root', host: 'build' });
  expect(plain.redact('/root/.cache at http://build:8080')).toBe(
    '[redacted:home]/.cache at http://[redacted:host]:8080',
  );
});

test("the home folder of a container is nobody's, so an agent's request that names it keeps its cost", () => {
  const scanner = new Scanner([], { environment: {}, home: '/srv/people/mira', host: 'build' });
  expect(scanner.redact(`${HOME}/.codex ${HOME}-mira/x`)).toBe(`${HOME}/.codex [redacted:home]/x`);
});
