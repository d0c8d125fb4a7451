import { mkdirSync, renameSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Zippable, zipSync } from 'fflate';
import { describe, expect, onTestFinished, test } from 'vitest';
import { verifyFiles } from '../../../runner/src/publish/packed.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { sha256, utf8 } from '../../../shared/digest.ts';
import type { Manifest } from '../../../shared/evidence/bundle/format.ts';
import { packRun, signBundle } from '../../../shared/evidence/bundle/pack.ts';
import { zipFiles } from '../../../shared/evidence/bundle/zip.ts';
import { parseJson } from '../../../shared/evidence/json.ts';
import { LIMITS } from '../../../shared/evidence/limits.ts';
import { zipSource } from '../../../shared/evidence/sources/zip.ts';
import { scratch } from '../../support/cli.ts';
import { newWorkspace, operator, publishRuns } from '../../support/evidence.ts';
import { sampleRun } from '../../support/sample-runs.ts';

describe('JSON', () => {
  test.each([
    ['{"outcome":"failed","outcome":"passed"}', /one JSON key twice/],
    ['[{"a":{"b":1,"\\u0062":2}}]', /one JSON key twice/],
    ['['.repeat(1_000_000), /nests deeper than the limit/],
    [`[${'{},'.repeat(LIMITS.jsonParts / 2)}0]`, /JSON parts/],
    ['\ufeff{}', /not JSON/],
  ])('case %# is refused', (text, message) => {
    expect(() => parseJson(text, 'run.json')).toThrow(message);
  });
});

describe('a zip', () => {
  const file = utf8('text');
  const rename = (zip: Uint8Array, from: string, to: string) =>
    Buffer.from(Buffer.from(zip).toString('latin1').replaceAll(from, to), 'latin1');

  test.each<[Zippable, RegExp]>([
    [{ '../up.json': file }, /leaves the folder/],
    [{ '/etc/up.json': file }, /leaves the folder/],
    [{ 'a\\..\\up.json': file }, /leaves the folder/],
    [{ 'C:/up.json': file }, /leaves the folder/],
    [{ 'run.json': file, 'RUN.json': file }, /occurs twice/],
    [{ 'run.json': [file, { os: 3, attrs: 0o120777 << 16 }] }, /is a link/],
  ])('case %# is refused before anything is unpacked', async (files, message) => {
    await expect(zipSource(zipSync(files))).rejects.toThrow(message);
  });

  test('with one name twice, or cut short, is refused', async () => {
    const zip = zipSync({ 'one.json': file, 'two.json': file });
    await expect(zipSource(rename(zip, 'two', 'one'))).rejects.toThrow(/occurs twice/);
    await expect(zipSource(zip.subarray(0, -5))).rejects.toThrow(/cut short/);
    await expect(zipSource(new Uint8Array())).rejects.toThrow(/not a zip/);
  });

  test('that readers would refuse is not written', () => {
    const files = Array.from({ length: LIMITS.zipEntries + 1 }, (_, at): [string, Uint8Array] => [`${at}`, file]);
    expect(() => zipFiles(files)).toThrow(/65001 files/);
  });

  test('is never unpacked beyond a limit or the size that it states', async () => {
    const zip = Buffer.from(zipSync({ bomb: new Uint8Array(4 << 20) }, { level: 1 }));
    const read = async (limit: number) => (await zipSource(zip)).read('bomb', { limit });
    const state = (size: number) => zip.writeUInt32LE(size, zip.lastIndexOf('PK\x01\x02') + 24);
    expect(await read(4 << 20)).toMatchObject({ kind: 'found' });
    expect(await read(1000)).toMatchObject({ code: 'too-large' });
    state(10);
    expect(await read(1000)).toMatchObject({ kind: 'failed', detail: expect.stringContaining('size') });
    state(0xfffffffe);
    await expect(read(1000)).rejects.toThrow(/unpacks to more than the limit/);
  });
});

describe('a well-signed manifest', () => {
  const subject = (name: string, size = 1) => ({ name, digest: { sha256: '0'.repeat(64) }, annotations: { size } });

  test.each<[string, (manifest: Manifest) => unknown, string]>([
    ['names another origin', (manifest) => manifest.subject.push(subject('https://other.example/x')), 'malformed'],
    ['names another host', (manifest) => manifest.subject.push(subject('//other.example/x')), 'malformed'],
    ['leaves the folder', (manifest) => manifest.subject.push(subject('../x')), 'malformed'],
    ['lists a name twice', (manifest) => manifest.subject.push(subject('Run.json')), 'malformed'],
    ['lists a huge file', (manifest) => manifest.subject.push(subject('big', 2 ** 40)), 'too-large'],
    ['comes from a newer version', (manifest) => Object.assign(manifest.predicate, { format: 4 }), 'newer-format'],
  ])('that %s is refused before any file is read', async (_, change, code) => {
    const { files } = await packRun(await sampleRun('one'));
    const manifest = JSON.parse(files['manifest.json'] ?? '');
    change(manifest);
    const text = JSON.stringify(manifest);
    const bundle = await sha256(text);
    const report = await verifyFiles(
      bundle,
      signBundle({ bundle, files: { ...files, 'manifest.json': text } }, operator),
    );
    expect(report).toMatchObject({
      run: null,
      problems: [{ file: 'manifest.json', code }],
      files: [{ name: 'manifest.json' }],
    });
  });
});

test('an index beyond its limit is neither written nor read', async () => {
  const workspace = newWorkspace();
  await publishRuns(workspace, [await sampleRun('one')]);
  const { indexCharacters } = LIMITS;
  onTestFinished(() => void Object.assign(LIMITS, { indexCharacters }));
  Object.assign(LIMITS, { indexCharacters: 2000 });
  await expect(publishRuns(workspace, [await sampleRun('two', { campaign: 'second' })])).rejects.toThrow(
    /index is full/,
  );
  expect(await verifyPlace(workspace.evidence)).toMatchObject({ problems: [], bundles: 1 });
  Object.assign(LIMITS, { indexCharacters: 500 });
  expect(await verifyPlace(workspace.evidence)).toMatchObject({ problems: [{ code: 'too-large' }] });
});

describe('a folder', () => {
  const moveBehindLink = (path: string) => {
    const outside = join(scratch(), 'moved');
    renameSync(path, outside);
    symlinkSync(outside, path, 'junction');
  };

  test.skipIf(process.platform === 'win32').each<[string, (bundle: string) => unknown, string]>([
    ['a link to the right bytes', (bundle) => moveBehindLink(join(bundle, 'run.json')), 'not-a-file'],
    ['a link to the right bundle', moveBehindLink, 'not-a-file'],
    ['a file of 8 GB', (bundle) => truncateSync(join(bundle, 'run.json'), 8e9), 'too-large'],
    ['a hidden extra file', (bundle) => writeFileSync(join(bundle, '.extra'), ''), 'unlisted'],
    ['an extra folder', (bundle) => mkdirSync(join(bundle, 'extra')), 'unlisted'],
    ['a file beside the bundles', (bundle) => writeFileSync(join(bundle, '../notes.txt'), ''), 'unlisted'],
    ['a bundle that no index lists', (bundle) => mkdirSync(join(bundle, '..', 'a'.repeat(64))), 'unlisted-bundle'],
  ])('with %s fails', async (_, change, code) => {
    const workspace = newWorkspace();
    const { bundles } = await publishRuns(workspace, [await sampleRun('one')]);
    change(join(workspace.evidence, bundles[0] ?? ''));
    expect((await verifyPlace(workspace.evidence)).problems[0]?.code).toBe(code);
  });
});
