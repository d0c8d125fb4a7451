import { describeOtherModel } from '../../../../shared/present/derived.ts';
import { SUITE_WITNESS } from '../../../../shared/present/labels.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import type { Figures } from '../../../../shared/present/statistics/figures.ts';
import type { Ranking } from '../../../../shared/present/statistics/ranking.ts';
import { describeInterval, describeRate, nameOf, percent } from '../../../../shared/present/statistics/wording.ts';
import { plural } from '../../../../shared/text.ts';
import type { ReportRow } from './gather.ts';
import { rankingSection } from './ranking-section.ts';
import { type Column, type Section, tableOf } from './sections.ts';

const MOST_FAILURES = 10;
const NOT_MEASURED = 'not measured';

/** Rows go by a number or letter, which the first table explains, so that the later tables stay narrow. */
export type Labelled<Row = Figures> = Row & { label: string };

const LABEL: Column<Labelled> = ['#', ({ label }) => label];

export function reportSections(report: ReportRow[], rankings: Ranking[], { tasks }: { tasks: boolean }): Section[] {
  const rows = report.map((row, index) => ({ ...row, label: String(index + 1) }));
  const ids = rows.map(({ id }) => id);
  return [
    { ...entrantSection(rows), notes: rows.flatMap(otherModelNotes) },
    ...rankings.map((ranking) => rankingSection(ranking, ids)),
    solvedSection(rows),
    runSection(rows),
    passAtKSection(rows),
    ...correctionSections(rows.filter(({ corrections }) => corrections.total > 0)),
    ...decisionSections(rows.filter(({ decisions }) => decisions.total > 0)),
    usageSection(rows),
    ...rows.flatMap(failureSections),
    ...(tasks ? [taskSection(rows)] : []),
  ];
}

export function entrantSection(rows: Labelled[]): Section {
  const columns: Column<Labelled>[] = [
    LABEL,
    ['campaign', ({ campaign }) => campaign],
    ['model', nameOf],
    ['approach', ({ approachLabel }) => approachLabel],
    ['origin', ({ origin }) => origin],
  ];
  return { title: 'Campaigns', rows: tableOf(columns, rows) };
}

function otherModelNotes({ label, model: asked, answeredAs }: Labelled<ReportRow>): string[] {
  return answeredAs.map(
    ({ model, runs }) => `${label}: in ${plural(runs, 'run')}, ${describeOtherModel(asked, model)}.`,
  );
}

export function solvedSection(rows: Labelled[]): Section {
  const columns: Column<Labelled>[] = [
    LABEL,
    ['solved', ({ solved }) => describeRate(solved)],
    ['95% Wilson interval', ({ solved }) => describeInterval(solved)],
    ['inconclusive', ({ solved }) => solved.inconclusive],
  ];
  const notes = rows.flatMap(({ label, approach, runs, solved, suite }) => [
    ...(suite ? [`${label}: results of suites are ${SUITE_WITNESS}.`] : []),
    ...(approach === 'sample' ? [`${label}: best of k, chosen by the hidden checks.`] : []),
    ...(runs.total > solved.total ? [`${label}: a task with several runs is solved if any of them passed.`] : []),
  ]);
  return { title: 'Tasks', rows: tableOf(columns, rows), notes };
}

function runSection(rows: Labelled[]): Section {
  const listed = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .filter(([name, count]) => name !== 'passed' && count > 0)
      .map(([name, count]) => `${count} ${name}`)
      .join(', ') || 'none';
  const columns: Column<Labelled>[] = [
    LABEL,
    ['passed', ({ runs }) => describeRate(runs)],
    ['inconclusive', ({ runs }) => runs.inconclusive],
    ['not passed', ({ runs }) => listed({ ...runs.outcomes, 'with no record': runs.unrecorded })],
  ];
  const notes = rows
    .filter(({ runs }) => runs.rechecked > 0)
    .map(({ label, runs }) => `${label}: a later verification settled ${plural(runs.rechecked, 'inconclusive run')}.`);
  return { title: 'Runs', rows: tableOf(columns, rows), notes };
}

function passAtKSection(rows: Labelled[]): Section {
  const body = rows.flatMap(({ label, passAtK, answers }) =>
    passAtK.map(({ k, value, expected, tasks }) => [
      label,
      `pass@${k}`,
      `${Number(expected.toFixed(2))} of ${tasks} (${percent(value)})`,
      `${answers.count} of ${answers.total}`,
      answers.inconclusive,
    ]),
  );
  return {
    title: 'Independent answers, before any correction',
    rows: [['#', 'measure', 'tasks expected to pass', 'answers passed', 'inconclusive'], ...body],
  };
}

function correctionSections(rows: Labelled[]): Section[] {
  const columns: Column<Labelled>[] = [
    LABEL,
    ['runs recovered', ({ corrections }) => describeRate(corrections)],
    ['inconclusive', ({ corrections }) => corrections.inconclusive],
    ['checks recovered', ({ corrections }) => corrections.recovered],
    ['checks broken', ({ corrections }) => corrections.broke],
    ['regressions', ({ corrections }) => `${corrections.regressed} of ${corrections.made}`],
    ['repeats', ({ corrections }) => `${corrections.repeated} of ${corrections.made}`],
  ];
  return rows.length === 0 ? [] : [{ title: 'Corrections', rows: tableOf(columns, rows) }];
}

function decisionSections(rows: Labelled[]): Section[] {
  const columns: Column<Labelled>[] = [
    LABEL,
    ['right', ({ decisions }) => describeRate(decisions)],
    ['inconclusive', ({ decisions }) => decisions.inconclusive],
    ['should have asked', ({ decisions }) => decisions.guessed],
    ['should have patched', ({ decisions }) => decisions.askedNeedlessly],
  ];
  return rows.length === 0 ? [] : [{ title: 'Decisions: to ask or to patch', rows: tableOf(columns, rows) }];
}

export function usageSection(rows: Labelled[]): Section {
  const columns: Column<Labelled>[] = [
    LABEL,
    ['attempts', ({ attempts }) => attempts.total],
    ['calls', ({ usage }) => usage.calls],
    ['tokens in', ({ usage }) => usage.tokens?.input ?? NOT_MEASURED],
    ['tokens out', ({ usage }) => usage.tokens?.output ?? NOT_MEASURED],
    ['time of all runs', ({ usage }) => `${(usage.ms / 1000).toFixed(1)} s`],
    ['estimated cost', ({ usage }) => (usage.usd === null ? NOT_MEASURED : `$${usage.usd}`)],
  ];
  const notes = rows
    .filter(({ usage }) => usage.unmetered > 0)
    .map(({ label, usage }) => `${label}: the tokens leave out ${plural(usage.unmetered, 'call')} with no usage.`);
  return { title: 'Usage, failed work included', rows: tableOf(columns, rows), notes };
}

function failureSections({ label, failures, unread }: Labelled<ReportRow>): Section[] {
  const columns: Column<ReportRow['failures'][number]>[] = [
    ['failure id', ({ fingerprint }) => fingerprint ?? 'none'],
    ['attempts', ({ attempts }) => attempts],
    ['task', ({ task }) => task],
    ['check', ({ check }) => check],
    ['reason', ({ reason, inherited }) => reasonLabel(reason) + (inherited ? ', as at the start' : '')],
  ];
  const notes: string[] = [];
  if (failures.length > MOST_FAILURES) {
    notes.push(`The ${MOST_FAILURES} most frequent of ${failures.length}. --json lists them all.`);
  }
  if (unread[0]) notes.push(`Left out: ${plural(unread.length, 'run')} that could not be read. ${unread[0].cause}`);
  const rows = failures.length === 0 ? undefined : tableOf(columns, failures.slice(0, MOST_FAILURES));
  return rows || unread[0] ? [{ title: `Failures of ${label}, the most frequent first`, rows, notes }] : [];
}

function taskSection(rows: Labelled[]): Section {
  const body = rows.flatMap(({ label, tasks }) =>
    tasks.map(({ task, contract, state, passed, runs, inconclusive }) => [
      label,
      task,
      contract.slice(0, 12),
      state,
      `${passed} of ${runs.length}`,
      inconclusive,
    ]),
  );
  return { title: 'Each task', rows: [['#', 'task', 'contract', 'result', 'runs passed', 'inconclusive'], ...body] };
}
