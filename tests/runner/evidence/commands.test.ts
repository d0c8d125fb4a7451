import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { sha256, utf8 } from '../../../shared/digest.ts';
import { zipFiles } from '../../../shared/evidence/bundle/zip.ts';
import { patchdesk, scratch } from '../../support/cli.ts';
import { newWorkspace, readTree, recordRuns } from '../../support/evidence.ts';
import { flipByte } from '../../support/forge.ts';
import { sampleCampaign } from '../../support/sample-runs.ts';

const workspace = newWorkspace();
let published: { signer: string; head: string; runs: { id: string; bundle: string }[] };

beforeAll(async () => {
  await recordRuns(workspace, await sampleCampaign());
  published = (await patchdesk(['publish', '--seal', '--json'], { cwd: workspace.folder })).json();
});

function copyOfWorkspace() {
  const cwd = scratch();
  cpSync(workspace.folder, cwd, { recursive: true });
  return { cwd, evidence: join(cwd, 'evidence') };
}

test('sealed evidence and an unpinned key exit 0 and say so; another signer than --key exits 1', async () => {
  const unpinned = await patchdesk(['verify', workspace.evidence]);
  expect(unpinned.code).toBe(0);
  expect(unpinned.stdout).toMatch(/withheld and not recomputed.*not pinned/s);
  const other = await patchdesk(['verify', workspace.evidence, '--key', 'a'.repeat(64), '--json']);
  expect([other.code, other.json()]).toMatchObject([1, { intact: true, verdicts: null, signed: false }]);
});

test('a disclosure and a retraction extend the first head, and the old copy does not extend theirs', async () => {
  const { cwd } = copyOfWorkspace();
  expect((await patchdesk(['disclose', '--all'], { cwd })).stdout).toContain(
    'Run first-fail of sums is now disclosed.',
  );
  const { heads } = (await patchdesk(['retract', 'first-fail', '--reason', 'Why not.', '--json'], { cwd })).json();
  const later = await patchdesk(['verify', '--since', published.head, '--key', published.signer, '--json'], { cwd });
  expect([later.code, later.json()]).toMatchObject([
    0,
    { verdicts: true, complete: true, pinned: true, runs: { disclosed: 2, retracted: 1 } },
  ]);
  const earlier = await patchdesk(['verify', workspace.evidence, '--since', heads.join(), '--json']);
  expect([earlier.code, earlier.json()]).toMatchObject([1, { complete: false, problems: [{ code: 'rewritten' }] }]);
});

test('a zip verifies from disk and from a URL, and a changed file in it is named', async () => {
  const { evidence } = copyOfWorkspace();
  const good = zipFiles(readTree(evidence));
  const file = `${published.runs[0]?.bundle}/run.json`;
  flipByte(join(evidence, file));
  const bad = await patchdesk(['verify', 'bad.zip', '--json'], {
    cwd: scratch({ 'bad.zip': zipFiles(readTree(evidence)) }),
  });
  expect([bad.code, bad.json()]).toMatchObject([1, { intact: false, problems: [{ file, code: 'changed' }] }]);

  const server = createServer(({ url }, response) => response.writeHead(url === '/good.zip' ? 200 : 503).end(good));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  const base = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const fetched = await patchdesk(['verify', `${base}/good.zip`, '--json']);
  expect([fetched.code, fetched.json()]).toMatchObject([0, { intact: true, complete: true, bundles: 3 }]);
  expect(await patchdesk(['verify', base])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('could not be loaded'),
  });
});

test('a bundle from a newer version is called that, and not changed', async () => {
  const manifest = readFileSync(join(workspace.evidence, published.runs[0]?.bundle ?? '', 'manifest.json'), 'utf8');
  const newer = manifest.replace('"format": 3', '"format": 4');
  const bundle = await sha256(newer);
  const { code, stdout } = await patchdesk(['verify', bundle], {
    cwd: scratch({ [`${bundle}/manifest.json`]: newer }),
  });
  expect(code).toBe(2);
  expect(stdout).toMatch(/from a newer version of patchdesk.*Intact\? +unknown/s);
});

test.skipIf(process.platform === 'win32')('escape codes and line ends in evidence are printed as text', async () => {
  const { evidence } = copyOfWorkspace();
  mkdirSync(join(evidence, 'a\u001b[2J\rb\nIntact? yes'));
  const { code, stdout } = await patchdesk(['verify', evidence]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^a.+\[2J.+b\\nIntact\? yes: /);
  expect([...stdout].filter((character) => character < ' ' && character !== '\n')).toEqual([]);
});

describe('with a heap of 96 MB', () => {
  const env = { NODE_OPTIONS: '--max-old-space-size=96' };

  test('a zip that would unpack to 4 GB is refused', async () => {
    const zip = Buffer.from(zipSync({ 'manifest.json': utf8('{}') }));
    zip.writeUInt32LE(4e9, zip.lastIndexOf('PK\x01\x02') + 24);
    const result = await patchdesk(['verify', 'bomb.zip'], { cwd: scratch({ 'bomb.zip': zip }), env });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining('unpacks to more than the limit') });
  });

  test('a listed file of ten million empty objects is refused', async () => {
    const cwd = scratch();
    cpSync(join(workspace.evidence, published.runs[0]?.bundle ?? ''), cwd, { recursive: true });
    const text = `[${'{},'.repeat(1e7)}0]`;
    const manifest = JSON.parse(readFileSync(join(cwd, 'manifest.json'), 'utf8'));
    manifest.subject = [
      { name: 'task.json', digest: { sha256: await sha256(text) }, annotations: { size: text.length } },
    ];
    writeFileSync(join(cwd, 'task.json'), text);
    writeFileSync(join(cwd, 'manifest.json'), JSON.stringify(manifest));
    const result = await patchdesk(['verify', '.', '--json'], { cwd, env });
    expect(result.code).toBe(1);
    expect(result.json().problems).toContainEqual(expect.objectContaining({ file: 'task.json', code: 'too-large' }));
  });
});
