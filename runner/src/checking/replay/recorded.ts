import type { Problem } from '../../../../shared/evidence/problems.ts';
import type { BundleReport } from '../../../../shared/evidence/reports.ts';
import type { Change } from '../../../../shared/formats/change.ts';
import type { Run } from '../../../../shared/formats/run.ts';

interface Signed {
  bundle: string;
  signer: string | null;
}

export type RecordedRun = Signed & { kind: 'run'; run: Run };
export type Recorded = RecordedRun | (Signed & { kind: 'change'; change: Change });

/** Returns the runs and changes that verify, and the problems of the others, whose code is never run. */
export async function gatherRecords(
  reports: AsyncIterable<BundleReport>,
): Promise<{ records: Recorded[]; problems: Problem[] }> {
  const records: Recorded[] = [];
  const problems: Problem[] = [];
  for await (const { run, change, bundle, signer, problems: found } of reports) {
    problems.push(...found);
    if (!bundle || found.length > 0) continue;
    if (change) records.push({ kind: 'change', change, bundle, signer });
    else if (run) records.push({ kind: 'run', run, bundle, signer });
  }
  return { records, problems };
}

export function idOf(record: Recorded): string {
  return record.kind === 'run' ? record.run.id : record.change.id;
}

/** What messages call the thing that a record is about. */
export function subjectOf(record: Recorded): string {
  return record.kind === 'run' ? record.run.task.id : record.change.title;
}

export function hasSuite(record: Recorded): boolean {
  return record.kind === 'change' || record.run.task.terms.suite !== undefined;
}
