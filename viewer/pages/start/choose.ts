import { hasFiles, type ListedChange, type ListedRun } from '../../../shared/evidence/index/format.ts';
import { selectedAttempt, shareOf } from '../../data/listed-run.ts';
import { type OpenedRecord, openRecord, type VerifiedRun } from '../../data/open-record.ts';
import { ordered } from '../../data/ordered.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { isFromModel } from '../../ui/status.ts';

/** The index cannot tell which checks are public, so this many failed runs are opened to find one that looked right. */
const MOST_OPENED = 4;

type Preference = (run: ListedRun) => boolean | number;

/** A model's own work comes first, then a reference, and a script last. */
const GENUINE: Preference[] = [
  ({ summary }) => isFromModel(summary.origin),
  ({ summary }) => summary.origin === 'live',
  ({ summary }) => summary.origin !== 'scripted',
  ({ state }) => state !== 'sealed',
];

/** A short reply makes a short diff. */
const brevity: Preference = ({ summary }) => -(summary.tokens?.output ?? 0) / summary.attempts.length;

function withOutcome({ runs }: EvidenceStore, outcome: string): ListedRun[] {
  return runs.filter((run) => hasFiles(run) && !run.summary.decision && run.summary.outcome === outcome);
}

/** A correction that brought a pass shows most. */
export function chooseRepair(store: EvidenceStore): ListedRun | undefined {
  return ordered(
    withOutcome(store, 'passed'),
    ...GENUINE,
    ({ summary }) => !!selectedAttempt(summary)?.recovered,
    brevity,
  )[0];
}

/** A change that passed with a part that no test checks. An input on which that part matters shows most. */
export function chooseChange({ changes }: EvidenceStore): ListedChange | undefined {
  return ordered(
    changes.filter((change) => hasFiles(change) && change.summary.outcome === 'passed' && change.summary.unchecked),
    ({ summary }) => Boolean(summary.differences),
    ({ summary }) => Date.parse(summary.finishedAt),
  )[0];
}

/** It changed the code and passed every example that the model was shown, so only a hidden check could catch it. */
export function lookedRight({ run: { task, attempts, start }, summary }: VerifiedRun): boolean {
  const execution = attempts[summary.selected - 1]?.execution;
  const passed = new Set(execution?.results.filter(({ status }) => status === 'passed').map(({ id }) => id));
  const { examples } = task.terms;
  return execution?.candidate !== start?.candidate && examples.length > 0 && examples.every(({ id }) => passed.has(id));
}

/** The nearest miss that looked right, on another task than the repair if there is one. */
export async function openNearMiss(store: EvidenceStore): Promise<OpenedRecord | undefined> {
  const repaired = chooseRepair(store)?.summary.task;
  const atStart = new Map(
    store.index.validations.map(({ validation: { contract, findings } }) => [
      contract,
      findings.find(({ rule }) => rule === 'start-fails')?.passed,
    ]),
  );
  const candidates = ordered(
    withOutcome(store, 'failed'),
    ...GENUINE,
    ({ summary }) => summary.task !== repaired,
    ({ summary }) => (selectedAttempt(summary)?.passed ?? 0) > (atStart.get(summary.contract) ?? 0),
    ({ summary }) => shareOf(summary),
    brevity,
  );
  let first: OpenedRecord | undefined;
  for (const { summary } of candidates.slice(0, MOST_OPENED)) {
    if (summary.origin !== candidates[0]?.summary.origin) break;
    const opened = await openRecord(store, summary.id, { derive: false });
    if (opened.kind !== 'run' || lookedRight(opened)) return opened;
    first ??= opened;
  }
  return first;
}
