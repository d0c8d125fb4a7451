import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { openCatalog } from '../../../runner/src/publish/catalog.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { openSiteEvidence, type SiteEvidence, siteFiles } from '../../../runner/src/publish/site.ts';
import { openTarget, verifiedRuns } from '../../../runner/src/publish/target.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { utf8 } from '../../../shared/digest.ts';
import { verifyBundle } from '../../../shared/evidence/bundle/verify.ts';
import { urlSource } from '../../../shared/evidence/sources/url.ts';
import { newWorkspace, operator, publishRuns, recordRuns } from '../../support/evidence.ts';
import { sampleCampaign, sampleRun, sampleTask } from '../../support/sample-runs.ts';

const ALL_YES = { intact: 'yes', bound: 'yes', verdicts: 'yes', signed: 'yes', complete: 'yes' };
const workspace = newWorkspace();
let published: SiteEvidence;
let site: SiteEvidence;
let bundle: string;
let base: string;
let requests: string[];
/** Answers for `run.json` of `bundle` in the host's place. It gives false to let the true file through. */
let fault: (response: ServerResponse, isFresh: boolean) => unknown;

const server = createServer(async ({ url = '', headers }, response) => {
  requests.push(url);
  if (url.endsWith(`${bundle}/run.json`) && fault(response, headers['cache-control'] === 'no-cache')) return;
  const bytes = await site.read(url.replace('/sub%20path/evidence/', ''));
  if (bytes) response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(bytes));
  else response.writeHead(404).end();
});

beforeAll(async () => {
  bundle = (await publishRuns(workspace, await sampleCampaign())).bundles[0] ?? '';
  published = await openSiteEvidence(workspace);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  base = `http://127.0.0.1:${(server.address() as AddressInfo).port}/sub%20path`;
});
beforeEach(() => {
  [site, requests, fault] = [published, [], () => false];
});
afterAll(() => server.close().closeAllConnections());

test("a site verifies under a sub-path with gzip, by any of its URLs, and a run's URL means that run", async () => {
  for (const end of ['', '/', '/index.html#/runs', '/evidence']) {
    expect(await verifyPlace(base + end)).toMatchObject({ answers: ALL_YES, bundles: 3 });
  }
  expect(await verifyPlace(`${base}/#/run/${bundle}?step=patch`)).toMatchObject({ answers: ALL_YES, bundles: 1 });
  expect((await verifyPlace(`${base}/evidence/${bundle}/`)).answers).toEqual({ ...ALL_YES, complete: 'unknown' });
  const ids: unknown[] = [];
  for await (const { run } of verifiedRuns(await openTarget(base))) ids.push(run?.id);
  expect(ids.sort()).toEqual(['first-fail', 'first-fixed', 'first-pass']);
  await expect(verifyPlace(`${base}/elsewhere/`)).rejects.toThrow(/no patchdesk evidence/);
  await expect(verifyPlace(base.replace('//', '//me:secret@'))).rejects.toThrow(/^The URL holds credentials/);
});

test.each<[string, typeof fault, string, string]>([
  [
    'a web page',
    (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<!DOCTYPE html>'),
    'not-loaded',
    'unknown',
  ],
  ['throttling', (response) => response.writeHead(429).end('Slow down'), 'not-loaded', 'unknown'],
  ['a dropped connection', (response) => response.destroy(), 'not-loaded', 'unknown'],
  ['a 404', (response) => response.writeHead(404).end(), 'missing', 'no'],
  ['other bytes', (response) => response.end('{}'), 'changed', 'no'],
  [
    'a gzip bomb',
    (response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(8 << 20))),
    'too-large',
    'no',
  ],
])('%s in place of a file', async (_, answer, code, intact) => {
  fault = answer;
  const report = await verifyBundle(urlSource(`${base}/evidence`), bundle);
  expect(report).toMatchObject({ run: null, answers: { intact }, problems: [{ code, file: `${bundle}/run.json` }] });
});

test('a redirect to another origin is not followed', async () => {
  fault = (response) => response.writeHead(302, { location: `${base.replace('127.0.0.1', 'localhost')}/lure` }).end();
  expect((await verifyPlace(base)).problems).toMatchObject([
    { code: 'not-loaded', detail: expect.stringContaining('another origin') },
  ]);
  expect(requests.filter((url) => url.endsWith('lure'))).toEqual([]);
});

test('a stale copy is fetched again, past the cache, before a mismatch is declared', async () => {
  fault = (response, isFresh) => !isFresh && response.end('stale');
  expect((await verifyPlace(base)).answers).toEqual(ALL_YES);
});

test('one run costs its own files alone; cached files are not fetched, and are hashed again', async () => {
  const kept = new Map<string, Uint8Array>();
  const cache = {
    get: async (digest: string) => kept.get(digest),
    put: async (digest: string, bytes: Uint8Array) => void kept.set(digest, bytes),
  };
  const source = urlSource(`${base}/evidence`, cache);
  await verifyBundle(source, bundle);
  expect(requests.map((url) => url.includes(bundle))).toEqual(Array(7).fill(true));
  requests = [];
  kept.set(bundle, utf8('spoilt'));
  expect((await verifyBundle(source, bundle)).problems).toEqual([]);
  expect(requests.map((url) => url.split('/').at(-1))).toEqual(['manifest.json', 'manifest.dsse.json']);
});

test('a site gives out nothing but its own files', async () => {
  for (const path of [
    '../.patchdesk/outbox/plans/first.jsonl',
    `${bundle}/../index/heads.txt`,
    `${bundle}/..`,
    'index',
    '',
  ]) {
    expect(await site.read(path)).toBeNull();
  }
});

test('a preview shows unpublished and private runs as they arrive, and verifies throughout', async () => {
  const own = newWorkspace();
  site = await openSiteEvidence(own, { unpublished: true, signer: operator });
  const runsShown = async () => {
    const { answers, runs } = await verifyPlace(base);
    expect(answers).toEqual(ALL_YES);
    return runs;
  };
  await expect(runsShown()).rejects.toThrow(/nothing is published/);
  await recordRuns(own, await sampleCampaign());
  expect(await runsShown()).toEqual({ unpublished: 3 });
  await recordRuns(own, [
    await sampleRun('secret', { campaign: 'second', task: await sampleTask({ isPrivate: true }) }),
  ]);
  expect(await runsShown()).toEqual({ unpublished: 4 });
  await publish(own, { signer: operator });
  expect(await runsShown()).toEqual({ published: 3, unpublished: 1 });

  const hidden = (await openCatalog(own)).findRun('secret').bundle ?? '';
  const holdsHidden = async (each: SiteEvidence) => {
    for await (const [path] of siteFiles(each)) if (path.startsWith(hidden)) return true;
    return false;
  };
  expect([await holdsHidden(site), await holdsHidden(await openSiteEvidence(own))]).toEqual([true, false]);
});
