import type { RankedRow, Ranking } from '../../../../shared/present/statistics/ranking.ts';
import {
  describeInterval,
  describePrice,
  describeRate,
  nameOf,
  notesOn,
} from '../../../../shared/present/statistics/wording.ts';
import { plural } from '../../../../shared/text.ts';
import { type Column, type Section, tableOf } from './sections.ts';

/** `ids` lists the report's entrants, in the order that numbers them. */
export function rankingSection({ tasks, rows }: Ranking, ids: string[]): Section {
  const columns: Column<RankedRow>[] = [
    ['rank', ({ rank }) => String(rank ?? '-')],
    ['#', ({ id }) => String(ids.indexOf(id) + 1)],
    ['model or agent', nameOf],
    ['approach', ({ approachLabel }) => approachLabel],
    ['solved', ({ solved }) => describeRate(solved)],
    ['95% interval', ({ solved }) => describeInterval(solved)],
    ['inconclusive', ({ solved }) => solved.inconclusive],
    ['cost a task', ({ cost }) => describePrice(cost)],
    ['tokens a task', ({ cost }) => cost.tokensPerTask ?? 'not measured'],
  ];
  return {
    title: `Ranked on the same ${plural(tasks.length, 'task')}`,
    rows: tableOf(columns, rows),
    notes: notesOn(rows),
  };
}
