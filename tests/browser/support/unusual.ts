import type { Run } from '../../../shared/formats/run.ts';
import type { Check } from '../../../shared/formats/task.ts';
import { newWorkspace, publishRuns } from '../../support/evidence.ts';
import { asLive, sampleRun, sampleTask, unseenRun } from '../../support/sample-runs.ts';

// No working sandbox makes these runs to order, or in good time. They are written as records, and really published.

async function toEvidence(runs: Run[]) {
  const workspace = newWorkspace();
  const { bundles } = await publishRuns(workspace, runs);
  return { evidence: workspace.evidence, bundles };
}

/** A run on a busy host, one whose sandbox was lost, and a later verification of that one. */
export async function publishInstrumentFaults() {
  const [busy, lost] = [
    asLive(await unseenRun('busy-host', 'busy-host')),
    asLive(await unseenRun('sandbox-lost', 'sandbox-lost')),
  ];
  const passed = await sampleRun('again');
  const attempts = passed.attempts.map((attempt) => ({ ...attempt, exchange: lost.attempts[0]?.exchange }));
  const again: Run = { ...passed, attempts, origin: 'replay', provider: lost.provider, follows: lost.id };
  const { evidence, bundles } = await toEvidence([busy, lost, again]);
  const [inconclusive, error, replay] = bundles;
  return { evidence, inconclusive, error, replay };
}

/** One run whose attempt fails the last of its checks, and no other. */
export async function publishManyChecks(count: number) {
  const check = (number: number): Check => {
    const [call, returns] = number === count ? ['add(3, 4)', '7'] : ['add(2, 2)', '4'];
    return { id: `check-${number}`, covers: ['sum'], public: false, call, returns };
  };
  const task = await sampleTask({ checks: Array.from({ length: count }, (_, index) => check(index + 1)) });
  const { evidence, bundles } = await toEvidence([await sampleRun('many', { task, tries: ['*'] })]);
  return { evidence, bundle: bundles[0] };
}
