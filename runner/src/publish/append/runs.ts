import { canonicalJson } from '../../../../shared/digest.ts';
import { signBundle } from '../../../../shared/evidence/bundle/pack.ts';
import { maskedName, type RunEntry } from '../../../../shared/evidence/index/format.ts';
import type { Signer } from '../../../../shared/evidence/signature.ts';
import type { Run } from '../../../../shared/formats/run.ts';
import { summarizeRun } from '../../../../shared/judge/summary.ts';
import type { Outbox, StoredRun } from '../outbox.ts';
import { verifyFiles } from '../packed.ts';
import type { Scanner } from '../sanitize/scanner.ts';

export interface RunContext {
  outbox: Outbox;
  scanner: Scanner;
  signer: Signer;
  at: string;
  isSealed(contract: string): boolean;
}

export type PreparedRun = { entry: RunEntry; bundle?: { id: string; files: Record<string, string>; run: Run } };

/** Decides how a run is listed. Whatever keeps its files back, its outcome is listed all the same. */
export async function prepareRun(stored: StoredRun, context: RunContext): Promise<PreparedRun> {
  const { outbox, scanner, signer, at } = context;
  const { summary } = stored;
  const withoutFiles = (
    state: RunEntry['state'],
    reason: string,
    shown = stored.heldSummary ?? summary,
  ): PreparedRun => ({
    entry: { kind: 'run', at, state, bundle: null, summary: scanner.redactAll(shown), reason },
  });
  if (stored.private) {
    const masked = { ...summary, task: maskedName(summary.contract), title: 'A private task' };
    return withoutFiles('private', 'Its task is private.', masked);
  }
  if (outbox.retractions.has(summary.id)) return withoutFiles('retracted', outbox.retractions.read(summary.id).reason);
  if (stored.hold) return withoutFiles('held-back', stored.hold);

  const packed = outbox.readBundle(stored);
  const secret = findSecret(packed.files, scanner);
  if (secret) return withoutFiles('held-back', `Publishing found ${secret}.`);

  const whole = signBundle(packed, signer);
  const { run, problems } = await verifyFiles(packed.bundle, whole);
  const [problem] = problems;
  if (problem?.code === 'too-large') return withoutFiles('held-back', `${problem.file}: ${problem.detail}`);
  if (problem) throw outbox.runs.damaged(summary.id, `Its bundle does not verify. ${problem.file}: ${problem.detail}`);
  if (!run || canonicalJson(await summarizeRun(run)) !== canonicalJson(summary)) {
    throw outbox.runs.damaged(summary.id, 'Its summary is not that of its bundle.');
  }
  const isSealed = context.isSealed(summary.contract);
  return {
    entry: { kind: 'run', at, state: isSealed ? 'sealed' : 'published', bundle: packed.bundle, summary },
    bundle: { id: packed.bundle, files: isSealed ? signBundle(packed, signer, true) : whole, run },
  };
}

/** The last look at what is about to be written, with what the environment knows now. */
export function findSecret(files: Record<string, string>, scanner: Scanner): string | null {
  for (const [name, text] of Object.entries(files)) {
    const found = scanner.findCertain(text, name);
    if (found) return found;
  }
  return null;
}
