import { join } from 'node:path';
import { expect } from 'vitest';
import { disposableSigner } from '../../runner/src/publish/keys.ts';
import { publish } from '../../runner/src/publish/publish.ts';
import { verifyPlace } from '../../runner/src/publish/verify.ts';
import type { Workspace } from '../../runner/src/system/workspace.ts';
import { scratch } from './cli.ts';

/** Whatever befell a campaign, verification must derive what the runner recorded of it, and never contradict it. */
export async function expectHonest(workspace: Workspace) {
  const evidence = join(scratch(), 'evidence');
  const { heads } = await publish({ ...workspace, evidence }, { signer: disposableSigner() });
  if (heads.length > 0) expect((await verifyPlace(evidence)).problems).toEqual([]);
}
