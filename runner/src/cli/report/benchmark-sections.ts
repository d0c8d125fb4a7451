import { reasonLabel } from '../../../../shared/present/reasons.ts';
import { listNames } from '../../../../shared/present/statistics/differences.ts';
import { plural } from '../../../../shared/text.ts';
import type { VerdictDifference } from './audit.ts';
import type { ReportRow } from './gather.ts';
import { type Cell, type Section, toCsvText } from './sections.ts';

const MOST_TESTS = 20;

/** Faulty tasks, the whole suite and published verdicts, for the rows that have any. */
export function benchmarkSections(rows: ReportRow[]): Section[] {
  return rows.flatMap((row, index) =>
    [faultSections, wholeSections, auditSections].flatMap((of) => of(row, index + 1)),
  );
}

function faultSections({ taskFaults, solved }: ReportRow, label: number): Section[] {
  if (!taskFaults) return [];
  const rows = [['task', 'reason'], ...taskFaults.map(({ task, reason }) => [task, reasonLabel(reason)])];
  const notes = [
    `They are no failure of the model. Without them it solved ${solved.count} of ${solved.total - taskFaults.length}.`,
  ];
  return [{ title: `Tasks of ${label} that can judge no patch`, rows, notes }];
}

function wholeSections({ wholeSuite }: ReportRow, label: number): Section[] {
  if (!wholeSuite) return [];
  const { passes, covered, files, breaking } = wholeSuite;
  const body = breaking.flatMap(({ task, broke, tests }) => withTests([task, broke], tests));
  const notes = [
    `Passes that fail other tests which the reference passes: ${breaking.length} of ${passes}. No verdict changes.`,
    `${covered} of their ${plural(files, 'test file')} ran.`,
  ];
  return [
    {
      title: `The whole suite, beside the passes of ${label}`,
      rows: body[0] && [['task', 'broken', 'tests'], ...body],
      notes,
    },
  ];
}

function verdictOf(resolved: boolean | null): string {
  return resolved === null ? 'no verdict' : resolved ? 'resolved' : 'unresolved';
}

function auditSections({ against }: ReportRow, label: number): Section[] {
  if (!against) return [];
  const { compared, agreed, differences, unpublished, notRun } = against;
  const body = differences.flatMap(({ task, published, resolved, reason, tests }) =>
    withTests([task, verdictOf(published), `${verdictOf(resolved)} (${reasonLabel(reason)})`], tests),
  );
  const notes = [
    `${agreed} of ${plural(compared, 'published verdict')} agree.`,
    ...differences.flatMap(({ task, unread }) => (unread ? `${task}: ${unread}` : [])),
    ...(unpublished.length > 0 ? [`With no published verdict: ${listNames(unpublished)}.`] : []),
    ...(notRun.length > 0 ? [`Published, and not run here: ${listNames(notRun)}.`] : []),
  ];
  const rows = body[0] && [['task', 'published', 'here', 'tests behind it'], ...body];
  return [{ title: `${label} against the published verdicts`, rows, notes }];
}

/** One row for each test. Only the first holds the other cells. */
function withTests(cells: Cell[], tests: string[]): Cell[][] {
  const more = tests.length > MOST_TESTS ? [`and ${tests.length - MOST_TESTS} more; --json lists them`] : [];
  const [first = '', ...rest] = [...tests.slice(0, MOST_TESTS), ...more];
  return [[...cells, first], ...rest.map((test) => [...cells.map(() => ''), test])];
}

export function differencesCsv(rows: ReportRow[]): string {
  const toCells = ({ task, published, resolved, reason, run, tests }: VerdictDifference): Cell[] => [
    ...[task, verdictOf(published), verdictOf(resolved), reason, run, tests.join('\n')],
  ];
  const body = rows.flatMap(({ campaign, model, against }) =>
    (against?.differences ?? []).map((each) => [campaign, model, ...toCells(each)]),
  );
  return toCsvText([['campaign', 'model', 'task', 'published', 'here', 'reason', 'run', 'tests'], ...body]);
}
