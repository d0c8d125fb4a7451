import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disclose } from '../../../runner/src/publish/amend.ts';
import { disposableSigner } from '../../../runner/src/publish/keys.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { openSiteEvidence, siteFiles } from '../../../runner/src/publish/site.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { memorySource } from '../../../shared/evidence/sources/memory.ts';
import { verifyEvidence } from '../../../shared/evidence/verify.ts';
import { newWorkspace, operator, publishRuns } from '../../support/evidence.ts';
import { sampleRun } from '../../support/sample-runs.ts';

type Workspace = ReturnType<typeof newWorkspace>;

const copy = (from: string, to: string) => cpSync(from, to, { recursive: true });

async function add(workspace: Workspace, name: string, signer = operator, seal = false) {
  return (await publishRuns(workspace, [await sampleRun(name, { campaign: name })], { signer, seal })).heads;
}

/** The folder verifies, and so does its site on a host that cannot list folders. */
async function expectMerged(workspace: Workspace, bundles: number, since: string[]) {
  expect(await verifyPlace(workspace.evidence, { since })).toMatchObject({ problems: [], bundles });
  const files = new Map<string, Uint8Array>();
  for await (const [path, bytes] of siteFiles(await openSiteEvidence(workspace))) files.set(path, bytes);
  expect(await verifyEvidence({ read: memorySource(files).read }, { since })).toMatchObject({ problems: [], bundles });
}

test.each([
  ['another key', disposableSigner(), 'evidence'],
  ['the same key', operator, 'evidence'],
  ['the same key and a copy of the whole workspace', operator, 'folder'],
] as const)('evidence from a clone with %s merges by copying', async (_, signer, copied) => {
  const [ours, theirs] = [newWorkspace(), newWorkspace()];
  await add(ours, 'base');
  copy(ours[copied], theirs[copied]);
  const since = [...(await add(ours, 'ours')), ...(await add(theirs, 'theirs', signer))];
  copy(theirs.evidence, ours.evidence);
  await expectMerged(ours, 3, since);
  expect(await add(ours, 'after')).toHaveLength(2);
  await expectMerged(ours, 4, since);
});

test('an old copy laid over a disclosure does not seal it again', async () => {
  const [ours, theirs] = [newWorkspace(), newWorkspace()];
  await add(ours, 'base', operator, true);
  copy(ours.evidence, theirs.evidence);
  await disclose(ours, 'all', operator);
  copy(theirs.evidence, ours.evidence);
  expect(await verifyPlace(ours.evidence)).toMatchObject({ problems: [], runs: { disclosed: 1 } });
});

test('a folder taken back to an earlier state goes on in a new chain, so both states merge', async () => {
  const [ours, early, late] = [newWorkspace(), newWorkspace(), newWorkspace()];
  await add(ours, 'base');
  copy(ours.evidence, early.evidence);
  const since = await add(ours, 'branch');
  copy(ours.evidence, late.evidence);
  rmSync(ours.evidence, { recursive: true });
  copy(early.evidence, ours.evidence);
  await add(ours, 'main');
  copy(late.evidence, ours.evidence);
  await expectMerged(ours, 3, since);
});

test('two clones with one key merge in git without a conflict, under core.autocrlf', async () => {
  const settings = ['user.name=Test', 'user.email=test@example.org', 'core.autocrlf=true', 'commit.gpgsign=false'];
  const git = ({ folder }: Workspace, ...words: string[]) =>
    execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...words], { cwd: folder, stdio: 'pipe' });
  const commit = (workspace: Workspace) => [
    git(workspace, 'add', 'evidence'),
    git(workspace, 'commit', '-m', 'Publish'),
  ];
  const [ours, theirs] = [newWorkspace(), newWorkspace()];
  git(ours, 'init');
  await add(ours, 'base');
  commit(ours);
  git(theirs, 'clone', ours.folder, '.');
  const since = [...(await add(ours, 'ours')), ...(await add(theirs, 'theirs'))];
  commit(ours);
  commit(theirs);
  git(ours, 'pull', '--no-rebase', '--no-edit', theirs.folder);
  await expectMerged(ours, 3, since);
  const { heads } = await publish(ours, { signer: operator });
  expect(readFileSync(join(ours.evidence, 'index/heads.txt'), 'utf8')).toBe(`${heads.join('\n')}\n`);
});
