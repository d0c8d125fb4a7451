import pLimit from 'p-limit';
import type { Problem } from '../../../shared/evidence/problems.ts';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import type { Runtime } from '../../../shared/formats/observation.ts';
import type { Receipt } from '../../../shared/formats/receipt.ts';
import type { Run } from '../../../shared/formats/run.ts';
import { plural } from '../../../shared/text.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { note } from '../terminal/output.ts';
import { startProgress } from '../terminal/progress.ts';
import { Replayer } from './replay.ts';

export interface Recorded {
  run: Run;
  bundle: string;
  signer: string | null;
}

export type Replayed = Receipt & { task: string };

/** Parts the runs that verify from the problems of those that do not. Code from the second kind is never run. */
export async function gatherRuns(
  reports: AsyncIterable<BundleReport>,
): Promise<{ runs: Recorded[]; problems: Problem[] }> {
  const runs: Recorded[] = [];
  const problems: Problem[] = [];
  for await (const { run, bundle, signer, problems: found } of reports) {
    if (run && bundle && found.length === 0) runs.push({ run, bundle, signer });
    problems.push(...found);
  }
  return { runs, problems };
}

export async function replayAll(runs: Recorded[], sandbox: Sandbox): Promise<Replayed[]> {
  const replayer = new Replayer(sandbox);
  const progress = startProgress('Replaying', runs.length);
  const remarks = new Set<string>();
  const limit = pLimit(sandbox.jobs * 2);
  try {
    return await limit.map(runs, async ({ run, bundle }) => {
      const receipt = await replayer.replay(run, bundle);
      const remark = remarkOnRuntime(run.start?.runtime, receipt.runtime);
      if (remark && !remarks.has(remark)) note(remark);
      remarks.add(remark);
      progress.advance();
      return { task: run.task.id, ...receipt };
    });
  } finally {
    limit.clearQueue();
    progress.finish();
  }
}

function remarkOnRuntime(recorded: Runtime | undefined, now: Runtime): string {
  const fields = ['sandbox', 'python', 'engine', 'imageDigest', 'harness'] as const;
  const show = (text = 'none'): string => text.replace(/([0-9a-f]{12})[0-9a-f]{52}/, '$1');
  const changes = fields
    .filter((field) => recorded && recorded[field] !== now[field])
    .map((field) => `${field} ${show(recorded?.[field])} then, ${show(now[field])} now`);
  return changes.length > 0 ? `The runtime differs from the recorded one: ${changes.join('; ')}.` : '';
}

export function describeReplay({ run, task, result, compared, withheld, differences }: Replayed): string {
  const sealed = withheld > 0 ? `; sealed, so public checks only (${withheld} withheld)` : '';
  const lines = differences.map(
    ({ attempt, check, recorded, replayed }) =>
      `\n  ${attempt === 0 ? 'starting code' : `attempt ${attempt}`}, ${JSON.stringify(check)}: recorded ${recorded}, now ${replayed}`,
  );
  const heading = `${result.padEnd(7)} ${run} ${task.replaceAll('\n', ' ')}: ${plural(compared, 'check')} executed again${sealed}`;
  return heading + lines.join('');
}
