import { newWorkspace, publishRuns } from '../../support/evidence.ts';
import { sampleRun } from '../../support/sample-runs.ts';

/** A workspace with a run that passed and one that failed, which a test may publish to, amend or damage. */
export async function smallEvidence({ seal = false } = {}) {
  const workspace = newWorkspace();
  const runs = [await sampleRun('good'), await sampleRun('bad', { tries: ['*'] })];
  const [passed = '', failed = ''] = (await publishRuns(workspace, runs, { seal })).bundles;
  return { workspace, evidence: workspace.evidence, passed, failed, task: runs[0]?.task.id ?? '' };
}
