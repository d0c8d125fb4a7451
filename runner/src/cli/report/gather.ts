import { groupBy } from '../../../../shared/collections.ts';
import { otherModelsOf } from '../../../../shared/derive/answered-as.ts';
import type { Entrant } from '../../../../shared/present/statistics/entrants.ts';
import { type FailureGroup, FailureGroups } from '../../../../shared/present/statistics/failures.ts';
import { type Figures, toFigures } from '../../../../shared/present/statistics/figures.ts';
import { messageOf } from '../../../../shared/text.ts';
import type { Catalog } from '../../publish/catalog.ts';
import { startProgress } from '../../system/events.ts';
import { type Audit, audit } from './audit.ts';
import type { Published } from './published.ts';
import { type SuiteFigures, suiteFigures } from './suite-figures.ts';

export interface ReportRow extends Figures, SuiteFigures {
  against?: Audit;
  failures: FailureGroup[];
  /** Runs with failed checks whose bundle is not at hand. Their outcomes count; their fingerprints are missing. */
  unread: { run: string; cause: string }[];
  /** For each other model as which the server answered, in how many runs. */
  answeredAs: { model: string; runs: number }[];
}

/** The figures come from summaries. Bundles are read only for fingerprints of failures, and for the model that answered. */
export async function gatherReport(catalog: Catalog, entrants: Entrant[], published?: Published): Promise<ReportRow[]> {
  const listed = new Map(catalog.runs.map((run) => [run.summary.id, run]));
  const toRead = entrants.map(({ runs }) =>
    runs.flatMap(({ records, effective }) =>
      records.flatMap((record) => {
        const isFailing =
          record === effective &&
          record.attempts.some(({ outcome }) => outcome === 'failed' || outcome === 'inconclusive');
        const run = listed.get(record.id);
        return run && (isFailing || record.calls > 0) ? { run, isFailing } : [];
      }),
    ),
  );
  const progress = startProgress('Reading runs', toRead.flat().length);
  const rows: ReportRow[] = [];
  for (const [index, entrant] of entrants.entries()) {
    const groups = new FailureGroups();
    const unread: ReportRow['unread'] = [];
    const others: string[] = [];
    for (const { run, isFailing } of toRead[index] ?? []) {
      try {
        const whole = await catalog.readRun(run);
        if (isFailing) groups.add(whole);
        others.push(...otherModelsOf(whole));
      } catch (error) {
        if (isFailing) unread.push({ run: run.summary.id, cause: messageOf(error) });
      }
      progress.advance();
    }
    const answeredAs = [...groupBy(others, (model) => model)].map(([model, all]) => ({ model, runs: all.length }));
    const figures = { ...toFigures(entrant), ...(await suiteFigures(catalog, entrant)) };
    const against = published && (await audit(catalog, entrant, published));
    rows.push({ ...figures, failures: groups.list(), unread, answeredAs, ...(against && { against }) });
  }
  progress.finish();
  return rows;
}
