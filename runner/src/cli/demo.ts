import { existsSync } from 'node:fs';
import type { EvidenceReport } from '../../../shared/evidence/reports.ts';
import { signReceipts } from '../../../shared/evidence/witness/receipt.ts';
import { gatherRecords, type RecordedRun } from '../checking/replay/recorded.ts';
import { type Replayed, replayAll } from '../checking/replay.ts';
import { disposableSigner } from '../publish/keys.ts';
import { openTarget, verifiedRuns } from '../publish/target.ts';
import { verifyPlace } from '../publish/verify.ts';
import { type SandboxOptions, withSandbox } from '../sandbox/open.ts';
import { InputError } from '../system/errors.ts';
import { installedPath } from '../system/installation.ts';
import { note } from './output.ts';

export interface Demo {
  /** The folder of the shipped evidence. */
  evidence: string;
  report: EvidenceReport;
  replayed: Replayed[];
  /** Those replays, signed as a witness's. They stay out of the index, so that only its publisher's keys sign it. */
  receipts: string;
}

/** Verifies the shipped evidence, and executes a part of it again. */
export async function prepareDemo(options: SandboxOptions): Promise<Demo> {
  const evidence = installedPath('dist', 'evidence');
  if (!existsSync(evidence)) throw new InputError('This build holds no evidence to show. Run `npm run build`.');
  const { records } = await gatherRecords(verifiedRuns(await openTarget(evidence)));
  const runs = records.filter((record) => record.kind === 'run');
  const chosen = chooseRuns(runs);
  note(`Executing ${chosen.length} of the recorded runs again. No model is called.`);
  const replayed = await withSandbox(options, (sandbox) => replayAll(chosen, sandbox));
  const unsigned = replayed.map(({ task: _, ...receipt }) => receipt);
  const receipts = signReceipts(unsigned, disposableSigner(), 'patchdesk demo');
  return { evidence, report: await verifyPlace(evidence), replayed, receipts };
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
