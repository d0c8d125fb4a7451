import { existsSync } from 'node:fs';
import type { EvidenceReport } from '../../../shared/evidence/reports.ts';
import { InputError } from '../errors.ts';
import { disposableSigner } from '../evidence/keys.ts';
import { openOutbox } from '../evidence/outbox.ts';
import { publish } from '../evidence/publish.ts';
import { openSiteEvidence, writeSiteEvidence } from '../evidence/site.ts';
import { openTarget, verifiedRuns } from '../evidence/target.ts';
import { verifyPlace } from '../evidence/verify.ts';
import { installedPath } from '../installation.ts';
import { gatherRuns, type Replayed, replayAll } from '../replay/replay-all.ts';
import { type SandboxOptions, withSandbox } from '../sandbox/open.ts';
import { note } from '../terminal/output.ts';
import type { Workspace } from '../workspace.ts';
import { chooseRuns } from './choose.ts';

/** Copies the shipped evidence into a workspace, executes a part of it again, publishes the receipts and verifies all. */
export async function prepareDemo(
  workspace: Workspace,
  options: SandboxOptions,
): Promise<{ replayed: Replayed[]; report: EvidenceReport }> {
  const shipped = installedPath('dist', 'evidence');
  if (!existsSync(shipped)) throw new InputError('This build holds no evidence to show. Run `npm run build`.');
  // A plain copy would keep the modes of a read-only installation.
  await writeSiteEvidence(await openSiteEvidence({ ...workspace, evidence: shipped }), workspace.evidence);
  const { runs } = await gatherRuns(verifiedRuns(await openTarget(workspace.evidence)));
  const chosen = chooseRuns(runs);
  note(`Executing ${chosen.length} of the ${runs.length} recorded runs again. No model is called.`);
  const replayed = await withSandbox(options, (sandbox) => replayAll(chosen, sandbox));
  const outbox = openOutbox(workspace);
  for (const { task: _, ...receipt } of replayed) await outbox.addReceipt(receipt);
  await publish(workspace, { signer: disposableSigner() });
  return { replayed, report: await verifyPlace(workspace.evidence) };
}
