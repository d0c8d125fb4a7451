import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import open from 'open';
import type { Change } from '../../../shared/formats/change.ts';
import { knownKeys } from '../metering/keys.ts';
import { disposableSigner } from '../publish/keys.ts';
import { openOutbox } from '../publish/outbox.ts';
import { openSiteEvidence } from '../publish/site.ts';
import { serveSite, untilStopped } from '../server/server.ts';
import { makeTemporaryFolder } from '../system/temporary.ts';
import { workspaceAt } from '../system/workspace.ts';
import { note } from './output.ts';

/** Serves one change's page on this machine until Ctrl-C, and opens it. Nothing of it is kept, and no key is made. */
export async function showReview(change: Change): Promise<void> {
  const folder = makeTemporaryFolder('review');
  try {
    const workspace = workspaceAt({}, folder);
    const { bundle } = await openOutbox(workspace).addChange(change, { secrets: knownKeys() });
    const evidence = await openSiteEvidence(workspace, { unpublished: true, signer: disposableSigner() });
    const server = await serveSite(evidence, { unpublished: true, scope: basename(folder) }, { host: '127.0.0.1' });
    const [url, stopped] = [`${server.url}#/change/${bundle}`, untilStopped()];
    note(`The review is at ${url}\nCtrl-C stops it.`);
    await open(url);
    await stopped;
    await server.close();
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
