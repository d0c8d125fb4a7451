import { existsSync } from 'node:fs';
import { utf8 } from '../../../shared/digest.ts';
import type { EvidenceReport } from '../../../shared/evidence/reports.ts';
import { readReceipts, signReceipts } from '../../../shared/evidence/witness/receipt.ts';
import { gatherRecords, type RecordedRun } from '../checking/replay/recorded.ts';
import { type Replayed, replayAll } from '../checking/replay.ts';
import { disposableSigner } from '../publish/keys.ts';
import { openOutbox } from '../publish/outbox.ts';
import { publish } from '../publish/publish.ts';
import { openSiteEvidence, writeSiteEvidence } from '../publish/site.ts';
import { openTarget, verifiedRuns } from '../publish/target.ts';
import { verifyPlace } from '../publish/verify.ts';
import { type SandboxOptions, withSandbox } from '../sandbox/open.ts';
import { InputError } from '../system/errors.ts';
import { installedPath } from '../system/installation.ts';
import type { Workspace } from '../system/workspace.ts';
import { note } from './output.ts';

/** Copies the shipped evidence into a workspace, executes a part of it again, publishes the receipts and verifies all. */
export async function prepareDemo(
  workspace: Workspace,
  options: SandboxOptions,
): Promise<{ replayed: Replayed[]; report: EvidenceReport }> {
  const shipped = installedPath('dist', 'evidence');
  if (!existsSync(shipped)) throw new InputError('This build holds no evidence to show. Run `npm run build`.');
  // A plain copy would keep the modes of a read-only installation.
  await writeSiteEvidence(await openSiteEvidence({ ...workspace, evidence: shipped }), workspace.evidence);
  const { records } = await gatherRecords(verifiedRuns(await openTarget(workspace.evidence)));
  const runs = records.filter((record) => record.kind === 'run');
  const chosen = chooseRuns(runs);
  note(`Executing ${chosen.length} of the ${runs.length} recorded runs again. No model is called.`);
  const replayed = await withSandbox(options, (sandbox) => replayAll(chosen, sandbox));
  const outbox = openOutbox(workspace);
  // The visitor is a witness of the shipped evidence, and the key that lists the receipts cannot be one.
  const receipts = signReceipts(
    replayed.map(({ task: _, ...receipt }) => receipt),
    disposableSigner(),
    'patchdesk demo',
  );
  for (const receipt of await readReceipts(utf8(receipts), 'the receipts')) await outbox.addWitness(receipt);
  await publish(workspace, { signer: disposableSigner() });
  return { replayed, report: await verifyPlace(workspace.evidence) };
}

const EACH_KIND = 3;

/** A few runs of each kind that a newcomer should see: references, corrections, passes and failures. */
function chooseRuns(runs: RecordedRun[]): RecordedRun[] {
  const counts = new Map<string, number>();
  return runs.filter(({ run }) => {
    const executed = run.attempts.filter(({ execution }) => execution);
    // A check that ran into its time limit would make the demo wait for it again.
    const isSlow = executed.some(({ execution }) => execution?.results.some(({ reason }) => reason === 'time'));
    if (executed.length === 0 || isSlow || run.task.terms.suite) return false;
    const isCorrected = executed.some(({ kind }) => kind === 'correction');
    const kind = `${run.origin} ${run.outcome} ${isCorrected}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return (counts.get(kind) ?? 0) <= EACH_KIND;
  });
}
