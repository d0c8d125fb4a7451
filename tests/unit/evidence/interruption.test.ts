import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { disclose, retract } from '../../../runner/src/publish/amend.ts';
import { publish } from '../../../runner/src/publish/publish.ts';
import { verifyPlace } from '../../../runner/src/publish/verify.ts';
import { newWorkspace, operator, publishRuns, recordRuns } from '../../support/evidence.ts';
import { sampleRun } from '../../support/sample-runs.ts';

// The real file system does the work. The hook only sees each change coming, to copy the folder or to refuse.
const disk = vi.hoisted(() => ({ before: undefined as ((name: string) => void) | undefined }));

vi.mock('node:fs', async (original) => {
  const fs = await original<Record<string, (...parameters: unknown[]) => unknown>>();
  const watch =
    (name: string) =>
    (...parameters: unknown[]) => {
      disk.before?.(name);
      return fs[name]?.(...parameters);
    };
  return {
    ...fs,
    ...Object.fromEntries(['writeFileSync', 'renameSync', 'rmSync', 'mkdirSync'].map((name) => [name, watch(name)])),
  };
});

type Workspace = ReturnType<typeof newWorkspace>;

const signer = operator;

async function prepared(hasEarlier: boolean) {
  const workspace = newWorkspace();
  if (hasEarlier) await publishRuns(workspace, [await sampleRun('old')], { seal: true });
  await recordRuns(workspace, [await sampleRun('new', { campaign: 'second', tries: ['*'] })]);
  return workspace;
}

async function stateOf({ evidence }: Workspace) {
  const report = await verifyPlace(evidence).catch((error) => {
    expect(error.message).toMatch(/no such file|no patchdesk evidence|nothing is published here yet/);
    return null;
  });
  expect(report?.problems ?? []).toEqual([]);
  return report?.runs ?? {};
}

const CHANGES: [string, boolean, (workspace: Workspace) => Promise<unknown>][] = [
  ['a first publish', false, (workspace) => publish(workspace, { signer })],
  ['a later publish', true, (workspace) => publish(workspace, { signer })],
  ['a disclosure', true, (workspace) => disclose(workspace, ['old'], signer)],
  ['a retraction', true, (workspace) => retract(workspace, ['old'], 'A reason.', signer)],
];

test.each(CHANGES)(
  '%s that is killed at any step leaves the old evidence or the new, and can be repeated',
  async (_, hasEarlier, change) => {
    const workspace = await prepared(hasEarlier);
    const before = await stateOf(workspace);
    const moments: Workspace[] = [];
    disk.before = function copy(name) {
      // Writes and new folders go to the staging folder, which no reader sees; the first rename follows them all.
      if (name !== 'renameSync' && name !== 'rmSync') return;
      disk.before = undefined;
      moments.push(newWorkspace());
      cpSync(workspace.folder, moments.at(-1)?.folder ?? '', { recursive: true });
      disk.before = copy;
    };
    await change(workspace).finally(() => (disk.before = undefined));
    const after = await stateOf(workspace);
    expect(after).not.toEqual(before);
    expect(moments.length).toBeGreaterThan(5);
    for (const moment of moments) {
      expect([before, after]).toContainEqual(await stateOf(moment));
      await change(moment);
      expect(await stateOf(moment)).toEqual(after);
      expect(readdirSync(moment.evidence).length).toBe(readdirSync(workspace.evidence).length);
    }
  },
);

test('a disk that fills up at any step loses nothing, and says so', async () => {
  for (let room = 0, isFull = true; isFull; room++) {
    const workspace = await prepared(true);
    let writes = 0;
    disk.before = (name) => {
      if ((name === 'writeFileSync' || name === 'mkdirSync') && writes++ >= room)
        throw Object.assign(new Error(), { code: 'ENOSPC' });
    };
    const failure = await publish(workspace, { signer }).then(() => null, String);
    disk.before = undefined;
    isFull = failure !== null;
    if (isFull) expect(failure).toContain('the disk is full');
    else expect(room).toBeGreaterThan(10);
    expect([{ sealed: 1 }, { sealed: 2 }]).toContainEqual(await stateOf(workspace));
    await publish(workspace, { signer });
    expect(await stateOf(workspace)).toEqual({ sealed: 2 });
    expect(existsSync(join(workspace.evidence, '.publishing'))).toBe(false);
  }
});
