import { execFile, execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, type Page } from '@playwright/test';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { disclose } from '../../runner/src/publish/amend.ts';
import { disposableSigner, parseSigner } from '../../runner/src/publish/keys.ts';
import { launchOptions } from '../browser/support/chromium.ts';
import { type Host, startHost } from '../browser/support/host.ts';
import { smallEvidence } from '../browser/support/small-evidence.ts';
import { CLI, patchdesk, REPOSITORY, scratch } from '../support/cli.ts';
import { newWorkspace, operator, publishRuns } from '../support/evidence.ts';
import { flipByte } from '../support/forge.ts';
import { sampleRun } from '../support/sample-runs.ts';

const SEED = '5a'.repeat(32);

let browser: Browser;
let page: Page;
let host: Host;

beforeAll(async () => {
  browser = await chromium.launch(launchOptions());
  const { workspace } = await smallEvidence();
  await patchdesk(['site', 'site'], { cwd: workspace.folder });
  host = await startHost(join(workspace.folder, 'site'));
});
beforeEach(async () => {
  page = await browser.newPage();
});
afterEach(() => page.close());
afterAll(() => Promise.all([browser.close(), host.close()]));

/** The command on the page that holds these words. */
async function printed(words: string): Promise<string> {
  return page.locator('pd-command pre', { hasText: words }).innerText();
}

/** Runs a command in a shell, as printed. The reader owns the signing key, so `replay` has nothing to ask. */
function exitOf(command: string, cwd = scratch()): Promise<number | null> {
  const env = {
    ...process.env,
    PATCHDESK_SIGNING_KEY: SEED,
    XDG_CONFIG_HOME: scratch(),
    DOCKER_HOST: `unix://${join(scratch(), 'no-engine.sock')}`,
  };
  const script = `patchdesk() { '${process.execPath}' '${CLI}' "$@"; }\n${command}`;
  return new Promise((resolve) => {
    const child = execFile('sh', ['-c', script], { cwd, env }, () => resolve(child.exitCode));
  });
}

async function pin(fingerprint: string): Promise<void> {
  await page.getByLabel('Fingerprint from the publisher').fill(fingerprint);
  await page.getByRole('button', { name: /^Pin$/ }).click();
  await page.locator('pd-command', { hasText: fingerprint }).waitFor();
}

async function ownEvidence(seal: boolean) {
  const workspace = newWorkspace();
  const options = { seal, signer: parseSigner(SEED, 'the seed') };
  const [bundle = ''] = (await publishRuns(workspace, [await sampleRun('one')], options)).bundles;
  return { ...workspace, bundle };
}

/** Changes a file as someone would who knows of SHA256SUMS. */
function alterWithSums(folder: string): void {
  flipByte(join(folder, 'run.json'));
  const names = readFileSync(join(folder, 'SHA256SUMS'), 'utf8').match(/\S+$/gm) ?? [];
  writeFileSync(join(folder, 'SHA256SUMS'), execFileSync('sha256sum', names, { cwd: folder }));
}

test.each([
  ['honest', 0],
  ['sealed', 0],
  ['altered', 1],
])('on %s evidence, each command of Verify and of a run exits with %i', async (kind, exit) => {
  const { evidence, bundle } = await ownEvidence(kind === 'sealed');
  host.evidence = evidence;
  await page.goto(`${host.url}#/run/${bundle}`);
  const commands = [await printed('patchdesk replay')];
  await page.getByRole('link', { name: /^Verify$/ }).click();
  commands.push(await printed('patchdesk verify'), await printed('patchdesk replay'), await printed('sha256sum'));
  if (kind === 'altered') alterWithSums(join(evidence, bundle));
  for (const command of commands) expect(await exitOf(command, join(evidence, bundle)), command).toBe(exit);
});

test('verify names every pinned key, and says so when a signer is not among them', async () => {
  const [{ evidence }, other, second] = [await smallEvidence(), newWorkspace(), disposableSigner()];
  cpSync(evidence, other.evidence, { recursive: true });
  await publishRuns(other, [await sampleRun('other', { campaign: 'second' })], { signer: second });
  host.evidence = other.evidence;
  await page.goto(`${host.url}#/verify`);
  await pin(operator.fingerprint);
  await page.getByText('It will fail, because you have not pinned 1 key').waitFor();
  expect(await exitOf(await printed('patchdesk verify'))).toBe(1);
  await pin(second.fingerprint);
  expect(await exitOf(await printed('patchdesk verify'))).toBe(0);

  await page.getByRole('link', { name: /^Compare$/ }).click();
  expect(await exitOf(await printed('patchdesk compare'), other.folder)).toBe(0);
});

test('a single file, a dropped folder and a downloaded bundle are named as they lie on the disk', async () => {
  const { folder, evidence, bundle } = await ownEvidence(false);
  const name = "Ann's review.html";
  await patchdesk(['site', name, '--single-file'], { cwd: folder });
  await page.goto(`${pathToFileURL(join(folder, name))}#/run/${bundle}`);
  const [zip] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Download bundle' }).click(),
  ]);
  await zip.saveAs(join(folder, zip.suggestedFilename()));
  expect(await exitOf(await printed('patchdesk replay'), folder)).toBe(0);
  await page.getByRole('link', { name: /^Verify$/ }).click();
  expect(await exitOf(await printed('patchdesk verify'), folder)).toBe(0);
  await page.getByLabel('Choose a folder').setInputFiles(evidence);
  expect(await exitOf(await printed('patchdesk verify ./evidence'), folder)).toBe(0);
});

describe('the sha256sum command', () => {
  const manual = readFileSync(join(REPOSITORY, 'docs/verifying.md'), 'utf8');
  const command = /## With `sha256sum` alone.*?```sh\n(.*?)\n```/s.exec(manual)?.[1] ?? '';

  test('is the same in the manual and on the page', async () => {
    await page.goto(`${host.url}#/verify`);
    expect(await printed('sha256sum')).toBe(command);
  });

  test.each([
    ['open', 'hidden.json'],
    ['disclosed', 'hidden.json'],
    ['sealed', 'task.json'],
    ['open', 'SHA256SUMS'],
    ['open', 'manifest.json'],
  ])('fails a bundle that is %s once it lacks %s', async (state, name) => {
    const { workspace, evidence, passed } = await smallEvidence({ seal: state !== 'open' });
    if (state === 'disclosed') await disclose(workspace, 'all', operator);
    const folder = join(evidence, passed);
    expect(await exitOf(command, folder)).toBe(0);
    rmSync(join(folder, name));
    expect(await exitOf(command, folder)).toBe(1);
  });
});
