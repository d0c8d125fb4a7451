import { summarizeChange } from '../../../shared/evidence/change/summary.ts';
import { knownChecks } from '../../../shared/formats/task.ts';
import { describeExpected, describeInput, describeObserved, trafficRows } from '../../../shared/present/checks.ts';
import { excerpt } from '../../../shared/text.ts';
import { queryChanges } from '../../data/change-query.ts';
import { toColumns } from '../../data/columns.ts';
import { isVerified, type OpenedRecord, openRecord } from '../../data/open-record.ts';
import { go, link } from '../../data/route.ts';
import { queryRuns } from '../../data/run-query.ts';
import type { EvidenceStore } from '../../data/store.ts';

const LONGEST_VALUE = 2000;
const IS_CHANGE = 'That is a gated change, and no run. Use open_change.';

export interface Paging {
  offset: number;
  limit: number;
}

export async function listRuns(
  store: EvidenceStore,
  filters: Record<string, string>,
  { offset, limit }: Paging,
): Promise<object> {
  await store.loadAll();
  const found = queryRuns(store.runs, new URLSearchParams(filters));
  const runs = found.slice(offset, offset + limit).map(({ bundle, state, summary }) => ({ bundle, state, ...summary }));
  return { total: found.length, runs, problems: store.index.problems };
}

export async function listChanges(
  store: EvidenceStore,
  filters: Record<string, string>,
  { offset, limit }: Paging,
): Promise<object> {
  await store.loadAll();
  const found = queryChanges(store.changes, new URLSearchParams(filters));
  const changes = found
    .slice(offset, offset + limit)
    .map(({ bundle, state, summary }) => ({ bundle, state, ...summary }));
  return { total: found.length, changes, problems: store.index.problems };
}

function toVerification(opened: OpenedRecord): object {
  if (opened.kind === 'unknown' && opened.matches?.length)
    return { shown: false, why: 'Several records have an id that starts so. Give more of it.' };
  if (opened.kind === 'unknown') return { shown: false, why: 'This evidence has no run or change with that id.' };
  if (opened.kind === 'no-files') return { shown: false, state: opened.listed.state, why: opened.listed.reason };
  const { bundle, answers, problems, signer, pinned, sealed, checks } = opened.report;
  return { shown: isVerified(opened), bundle, answers, problems, signer, pinned, sealed, checks };
}

export async function getVerification(store: EvidenceStore, id: string): Promise<object> {
  return toVerification(await openRecord(store, id));
}

/** Like the page, it gives nothing from a run that did not verify. */
export async function showRun(store: EvidenceStore, id: string): Promise<object> {
  const opened = await openRecord(store, id);
  if (opened.kind === 'change') throw new TypeError(IS_CHANGE);
  go(link(['run', id]));
  const verification = toVerification(opened);
  if (opened.kind !== 'run') return { verification };
  const { request, requirements } = opened.run.task.terms;
  return { ...opened.summary, request, requirements, verification };
}

export async function showChange(store: EvidenceStore, id: string): Promise<object> {
  const opened = await openRecord(store, id);
  if (opened.kind === 'run') throw new TypeError('That is a run, and no gated change. Use open_run.');
  go(link(['change', id]));
  const verification = toVerification(opened);
  if (opened.kind !== 'change') return { verification };
  const { change } = opened;
  return { ...summarizeChange(change), findings: change.findings, testPaths: change.testPaths, verification };
}

export async function getChecks(
  store: EvidenceStore,
  id: string,
  attempt: number | undefined,
  paging: Paging,
): Promise<object> {
  const opened = await openRecord(store, id);
  if (opened.kind === 'change') throw new TypeError(IS_CHANGE);
  const verification = toVerification(opened);
  if (opened.kind !== 'run') return { verification };
  const { run, summary } = opened;
  const column = toColumns(run)[attempt ?? summary.selected];
  if (!column) throw new RangeError(`This run's attempts are 0 (the starting code) to ${run.attempts.length}.`);
  const known = new Map(knownChecks(run.task).map((check) => [check.id, check]));
  const results = column.execution?.results ?? [];
  const checks = results.slice(paging.offset, paging.offset + paging.limit).map(({ observation, ...result }) => {
    const check = known.get(result.id);
    if (!check || !observation) return { ...result, withheld: true };
    return {
      ...result,
      input: excerpt(describeInput(check), LONGEST_VALUE),
      expected: excerpt(describeExpected(check), LONGEST_VALUE),
      observed: excerpt(describeObserved(check, observation), LONGEST_VALUE),
      calls: trafficRows(run.task.terms, check, observation),
    };
  });
  return { attempt: column.number, total: results.length, ...column.changes, checks, verification };
}
