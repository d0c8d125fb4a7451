import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { patchdesk, scratch } from '../support/cli.ts';
import { readTree } from '../support/evidence.ts';
import { flipByte, forgeRun, inventObservations } from '../support/forge.ts';
import { startServing } from '../support/serving.ts';
import { TOY_FIXED, TOY_START, toyFolder } from '../support/toy-task.ts';

const WASM = ['--sandbox', 'wasm', '--jobs', '1'];
const crlf = (text) => text.replaceAll('\n', '\r\n');
const toy = toyFolder({ 'start/money.py': crlf(TOY_START) });
const cwd = scratch({ 'fix.py': TOY_FIXED, 'wrong.py': TOY_START.replace('[1:]', '[2:]') });
const run = (...args) => patchdesk(args, { cwd });
const copyOfEvidence = () => {
  const copy = join(scratch(), 'evidence');
  cpSync(join(cwd, 'evidence'), copy, { recursive: true });
  return copy;
};

let failed: { run: string; bundle: string };
let passed: { run: string; bundle: string };

beforeAll(async () => {
  const save = async (file) => {
    const saved = (await run('check', toy, '--source', file, '--save', '--json', ...WASM)).json();
    return (await run('export', saved.run, '--json')).json();
  };
  failed = await save('wrong.py');
  passed = await save('fix.py');
  expect((await run('publish', '--evidence', 'sealed', '--seal')).code).toBe(0);
  expect((await run('publish')).code).toBe(0);
});

test('git sees nothing of the unpublished state', () => {
  const git = (...args) => execFileSync('git', args, { cwd, encoding: 'utf8' });
  git('init', '--quiet');
  expect(git('status', '--porcelain')).toBe('?? evidence/\n?? fix.py\n?? sealed/\n?? wrong.py\n');
});

describe('export', () => {
  test("a task's latest run gives a patch for the maintainer's own CRLF tree", async () => {
    const tree = scratch({ 'money.py': crlf(TOY_START) });
    execFileSync('git', ['apply', '--whitespace=nowarn'], { cwd: tree, input: (await run('export', 'toy')).stdout });
    expect(readFileSync(join(tree, 'money.py'), 'utf8')).toBe(crlf(TOY_FIXED));
  });

  test('a summary says that checks failed, and a zip verifies', async () => {
    expect((await run('export', failed.run, '--format', 'markdown')).stdout).toContain(
      '**Checks failed** (failed). 1 of 2',
    );
    await run('export', failed.run, '--out', 'run.zip');
    expect((await run('verify', 'run.zip', '--json')).json()).toMatchObject({
      intact: true,
      verdicts: true,
      signed: true,
    });
  });
});

describe('replay', () => {
  test('gives the recorded statuses, and its receipts are published', async () => {
    const result = await run('replay', 'evidence', '--save', '--json', ...WASM);
    expect(result.json().runs).toMatchObject(
      [failed, passed].map(({ bundle }) => ({ bundle, result: 'agrees', compared: 4 })),
    );
    expect(result.code).toBe(0);
    expect((await run('publish')).stdout).toMatch(/2 (replay )?receipts/);
  });

  test('covers the public checks of a sealed run, and says so', async () => {
    const { code, stdout } = await run('replay', join('sealed', failed.bundle), ...WASM);
    expect(stdout).toContain('2 checks executed again; sealed, so public checks only (2 withheld)');
    expect(code).toBe(0);
  });

  test('catches a forger who rewrote the observations, once it may run their code', async () => {
    const evidence = copyOfEvidence();
    const forged = join(evidence, await forgeRun(evidence, failed.bundle, inventObservations));
    expect((await run('verify', forged)).code).toBe(0);
    const unasked = await run('replay', forged, ...WASM);
    expect([unasked.code, unasked.stdout]).toEqual([2, '']);
    expect(unasked.stderr).toContain('weaker boundary than Docker');
    const { code, stdout } = await patchdesk(['replay', forged, ...WASM], { input: 'y\n' });
    expect(stdout).toContain('attempt 1, "three": recorded passed, now failed');
    expect(code).toBe(1);
  });

  test('runs nothing from a bundle that does not verify', async () => {
    const bundle = join(copyOfEvidence(), passed.bundle);
    flipByte(join(bundle, 'run.json'));
    const result = await run('replay', bundle, '--json', ...WASM);
    expect(result.json()).toMatchObject({ agrees: false, runs: [], problems: [{ code: 'changed' }] });
    expect(result.code).toBe(1);
  });
});

describe('site', () => {
  test("is written again over itself, keeps the operator's files, and verifies", async () => {
    await run('site', 'my site');
    writeFileSync(join(cwd, 'my site/CNAME'), 'repairs.example');
    await run('site', 'my site', '--evidence', 'sealed');
    expect(['CNAME', 'index.html', '.nojekyll'].filter((name) => !existsSync(join(cwd, 'my site', name)))).toEqual([]);
    expect((await run('verify', 'my site', '--json')).json()).toMatchObject({
      intact: true,
      complete: true,
      sealed: true,
    });
  });

  test.each(['.', 'evidence/site', toy])('is never written over %s', async (folder) => {
    expect((await run('site', folder)).code).toBe(2);
  });

  test('is not written from damaged evidence, and is despite a stray file that it leaves out', async () => {
    cpSync(join(cwd, 'evidence'), join(cwd, 'damaged'), { recursive: true });
    writeFileSync(join(cwd, 'damaged/notes.txt'), '');
    expect((await run('site', 'kept', '--evidence', 'damaged')).code).toBe(0);
    const before = readTree(join(cwd, 'kept'));
    const bundle = readdirSync(join(cwd, 'damaged')).find((name) => name.length === 64) ?? '';
    flipByte(join(cwd, 'damaged', bundle, 'run.json'));
    for (const target of [['kept'], ['kept/one.html', '--single-file']]) {
      const refused = await run('site', ...target, '--evidence', 'damaged');
      expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining(`${bundle}/run.json`)]);
    }
    expect([...readTree(join(cwd, 'kept')).keys()]).toEqual([...before.keys()]);
    expect((await run('verify', 'kept')).code).toBe(0);
  });

  test('as a single file verifies', async () => {
    await run('site', 'one.html', '--single-file');
    expect((await run('verify', 'one.html', '--json')).json()).toMatchObject({ intact: true, bundles: 2 });
  });
});

test('serve offers the evidence and nothing beside it, and unpublished runs only under a loopback name', async () => {
  const server = await startServing(['serve', '--unpublished', '--evidence', 'none-yet'], { cwd });
  const statusOf = (path, headers = {}) =>
    new Promise((resolve) => get(server.url, { path, headers }, (response) => resolve(response.resume().statusCode)));
  try {
    expect((await run('verify', `${server.url}#/run/${passed.bundle}`, '--json')).json()).toMatchObject({
      intact: true,
    });
    expect(await statusOf('/')).toBe(200);
    for (const path of ['/evidence/..%2ffix.py', '/../fix.py', '/.patchdesk/', '/%'])
      expect(await statusOf(path)).toBe(404);
    expect(await statusOf('/', { host: 'elsewhere.example' })).toBe(403);
  } finally {
    expect((await server.stop()).code).toBe(0);
  }
});
