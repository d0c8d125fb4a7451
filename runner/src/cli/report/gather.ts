import type { Entrant } from '../../../../shared/present/statistics/entrants.ts';
import { type FailureGroup, FailureGroups } from '../../../../shared/present/statistics/failures.ts';
import { type Figures, toFigures } from '../../../../shared/present/statistics/figures.ts';
import { messageOf } from '../../../../shared/text.ts';
import type { Catalog } from '../../publish/catalog.ts';
import { startProgress } from '../../system/events.ts';

export interface ReportRow extends Figures {
  failures: FailureGroup[];
  /** Runs with failed checks whose bundle is not at hand. Their outcomes count; their fingerprints are missing. */
  unread: { run: string; cause: string }[];
}

/** The figures come from summaries. Only fingerprints need bundles, and only those of runs with a failed check. */
export async function gatherReport(catalog: Catalog, entrants: Entrant[]): Promise<ReportRow[]> {
  const listed = new Map(catalog.runs.map((run) => [run.summary.id, run]));
  const failing = entrants.map(({ runs }) =>
    runs.flatMap(({ effective }) =>
      effective?.attempts.some(({ outcome }) => outcome === 'failed' || outcome === 'inconclusive')
        ? (listed.get(effective.id) ?? [])
        : [],
    ),
  );
  const progress = startProgress('Reading failures', failing.flat().length);
  const rows: ReportRow[] = [];
  for (const [index, entrant] of entrants.entries()) {
    const groups = new FailureGroups();
    const unread: ReportRow['unread'] = [];
    for (const run of failing[index] ?? []) {
      try {
        groups.add(await catalog.readRun(run));
      } catch (error) {
        unread.push({ run: run.summary.id, cause: messageOf(error) });
      }
      progress.advance();
    }
    rows.push({ ...toFigures(entrant), failures: groups.list(), unread });
  }
  progress.finish();
  return rows;
}
