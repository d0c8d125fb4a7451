import type { ChangeSummary } from '../../formats/change.ts';
import { TASK, TaskFile } from '../bundle/format.ts';
import { readManifest } from '../bundle/intact.ts';
import { verifyBundle } from '../bundle/verify.ts';
import type { ListedRun } from '../index/format.ts';
import { readJson } from '../json.ts';
import { collectProblem } from '../problems.ts';
import { readByDigest, type Source, subSource } from '../sources/source.ts';
import { summarizeChange } from './summary.ts';

/** By bundle. An id names its bytes, so an answer holds for every source. A failed read is not kept. */
const known = new Map<string, ChangeSummary | null>();

/** The summary of a listed run that is a gate of format 2. `null` for another run, and for one that cannot be read. */
export async function readGateSummary(
  source: Source,
  listed: ListedRun & { bundle: string },
): Promise<ChangeSummary | null> {
  const { bundle } = listed;
  if (!known.has(bundle)) {
    const task = await readTask(subSource(source, bundle), bundle);
    if (task && !task.terms.suite?.gate) known.set(bundle, null);
    else if (task) {
      const { change } = await verifyBundle(source, bundle, { listed, derive: false });
      if (change) known.set(bundle, summarizeChange(change));
    }
  }
  const summary = known.get(bundle);
  return summary?.id === listed.summary.id ? summary : null;
}

/** The rest of a bundle can be large, and is needed only for a gate. */
async function readTask(folder: Source, bundle: string): Promise<TaskFile | undefined> {
  const { manifest } = await readManifest(folder, bundle);
  const digest = manifest?.subject.find(({ name }) => name === TASK)?.digest.sha256;
  if (!digest) return undefined;
  return collectProblem('intact', [], async () => readJson(TaskFile, await readByDigest(folder, TASK, digest), TASK));
}
