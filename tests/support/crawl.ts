import { openOutbox } from '../../runner/src/publish/outbox.ts';
import type { Workspace } from '../../runner/src/system/workspace.ts';
import { sha256 } from '../../shared/digest.ts';
import { survivorsPath } from '../../shared/evidence/index/format.ts';
import { verifyEvidence } from '../../shared/evidence/verify.ts';
import { clientOf } from './live.ts';
import { findMarkers } from './markers.ts';

/** Asks for all that the site links to, and for every file of the outbox by name, as if the names were guessed. */
export async function crawl(link: string, workspace: Workspace) {
  const client = clientOf(link);
  const outbox = openOutbox(workspace);
  const { tasks = [] } = (await client.send('api/live')).json;
  const paths = ['', 'site.json', ...tasks.map(({ id }: { id: string }) => `api/live/tasks/${id}`)];
  for (const stored of outbox.runs.all()) {
    const names = [...Object.keys(outbox.readBundle(stored.summary.id).files), 'HIDDEN.JSON', 'manifest.dsse.json'];
    paths.push(...names.map((name) => `evidence/${stored.bundle}/${name}`), `api/live/runs/${stored.summary.id}`);
    paths.push(`evidence/..%2f.patchdesk/outbox/runs/${stored.summary.id}.jsonl`);
  }
  for (const { survivors } of outbox.validations.all()) {
    paths.push(`evidence/${survivorsPath(await sha256(survivors ?? ''))}`);
  }
  // Files come before the index, so that a server cannot count on the index being read first.
  for (const path of paths) await client.send(path);
  const report = await verifyEvidence(client.source);
  const files = client.received.map((text) => Buffer.from(text));
  return { report, find: (markers: string[]) => findMarkers(files, markers) };
}
