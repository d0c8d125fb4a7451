import { groupBy } from '../../collections.ts';
import { callsServer, isUnseen } from '../../derive/policy.ts';
import type { Plan, RunSummary } from '../../formats/run.ts';
import type { IndexContents } from '../index/contents.ts';
import { hasFiles } from '../index/format.ts';
import { contradicted, type Finding } from './findings.ts';
import { deriveAttempts, findListingMismatch } from './plan.ts';

/** What the whole index settles by itself: the runs that have no files to read, later verifications, and recorded samples. */
export function deriveListing(index: IndexContents): Finding[] {
  const runs = [...index.runs.values()];
  const fileless = runs.filter((run) => !hasFiles(run)).flatMap(({ summary }) => deriveSummary(summary, index));
  const settling = runs.map(({ summary }) => summary).filter((run) => run.follows && !run.attempts.some(isUnseen));
  const twice = [...groupBy(settling, ({ follows = '' }) => follows)].filter(([, all]) => all.length > 1);
  return [
    ...fileless,
    ...[...index.plans.values()].flatMap((plan) => deriveSamples(plan, index)),
    ...twice.map(([id]) => contradicted('plan', `Run ${id} is settled by more than one later run.`)),
  ];
}

/** A plan of recorded answers takes its number of samples from the run that has the most. */
function deriveSamples({ id, origin, policy, runs }: Plan, index: IndexContents): Finding[] {
  if (callsServer({ origin, policy }) || policy.approach !== 'sample') return [];
  const isShort = (run: { id: string }): boolean =>
    (index.runs.get(run.id)?.summary.attempts.length ?? policy.samples) < policy.samples;
  return runs.every(isShort)
    ? [contradicted('attempts', `No run of campaign ${id} has its ${policy.samples} samples.`)]
    : [];
}

function deriveSummary(summary: RunSummary, index: IndexContents): Finding[] {
  const plan = index.plans.get(summary.campaign);
  if (!plan) return [];
  const planning = { plan, first: index.runs.get(summary.follows ?? '')?.summary };
  const { approach } = plan.policy;
  const mismatch =
    summary.approach === approach ? findListingMismatch(summary, planning) : `Its approach is not its plan's.`;
  const finding = mismatch ? contradicted('plan', mismatch) : deriveAttempts(summary, plan.policy, planning);
  return [finding.answer === 'no' ? { ...finding, detail: `Run ${summary.id}: ${finding.detail}` } : finding];
}
