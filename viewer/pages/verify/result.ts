import { html, type TemplateResult } from 'lit';
import { isFinding, type Problem, QUESTIONS, type Question } from '../../../shared/evidence/problems.ts';
import { countAsShown, type EvidenceReport } from '../../../shared/evidence/reports.ts';
import { STATE_LABELS } from '../../../shared/present/answers.ts';
import { describeOtherModel, describeWitness } from '../../../shared/present/derived.ts';
import { applyPins } from '../../data/pins.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { answerList } from '../../ui/answer-list.ts';
import { derivedList } from '../../ui/derived.ts';
import { fileTable } from '../../ui/file-table.ts';
import { count, counted } from '../../ui/format.ts';
import { listedAs } from '../../ui/listed-as.ts';
import { problemList } from '../../ui/problems.ts';
import { visible } from '../../ui/visible.ts';
import type { Result } from './verify.worker.ts';

/** The worker knows the evidence alone. What this browser has pinned and remembered is added here. */
function asSeenHere(store: EvidenceStore, report: EvidenceReport): EvidenceReport {
  const held = applyPins(
    report,
    report.signers.map(({ fingerprint }) => fingerprint),
    store.pinned,
  );
  if (store.history.kind !== 'rewritten') return held;
  return {
    ...held,
    answers: { ...held.answers, complete: 'no' },
    problems: [...held.problems, ...store.history.problems],
  };
}

function describeWork({ bundles, checks, problems, witnesses }: EvidenceReport): string {
  const withheld = checks.withheld > 0 ? ` (${count(checks.withheld)} withheld and not recomputed)` : '';
  const recomputed = `${counted(checks.recomputed, 'status', 'statuses')} recomputed${withheld}`;
  const findings = problems.filter(isFinding).length;
  const unread = problems.length - findings;
  const disputed = new Set(witnesses.flatMap((witness) => witness.disputed)).size;
  const faults = [
    findings > 0 && counted(findings, 'problem'),
    unread > 0 && `${counted(unread, 'file')} could not be read`,
    disputed > 0 && `a replay disagrees with ${counted(disputed, 'record')}`,
  ];
  return `${counted(bundles, 'bundle')} read, ${recomputed}, ${faults.filter(Boolean).join(', ') || 'no problems'}.`;
}

function describeStates(what: string, counts: EvidenceReport['runs']): string {
  const states = Object.entries(counts)
    .filter(([, total]) => total > 0)
    .map(([state, total]) => `${count(total)} ${STATE_LABELS[state as keyof typeof STATE_LABELS].toLowerCase()}`);
  return states.length > 0 ? `${what}: ${states.join(', ')}.` : '';
}

function describeRecords(report: EvidenceReport): string {
  const { runs, changes } = countAsShown(report);
  return `${describeStates('Runs', runs)} ${describeStates('Gated changes', changes)}`;
}

export function renderResult(store: EvidenceStore, result: Result): TemplateResult {
  const report = asSeenHere(store, result.report);
  const pinned =
    report.signers.length > 0 && report.signers.every(({ fingerprint }) => store.pinned.includes(fingerprint));
  const nameRun = ({ file }: Problem): unknown => {
    const listed = store.index.getRecord(file.split('/')[0] ?? '');
    return listed && listedAs(store.asShown(listed));
  };
  const problemsOf = (question: Question): [Question, unknown] => {
    const problems = report.problems.filter((problem) => problem.question === question);
    return [question, problems.length > 0 ? problemList(problems, nameRun) : ''];
  };
  return html`
    <p class="padded" role="status"><b>${describeWork(report)}</b> ${describeRecords(report)}</p>
    ${answerList({ ...report, pinned }, Object.fromEntries(QUESTIONS.map(problemsOf)))}
    ${derivedList(report.derived)}
    ${report.witnesses.map((witness) => html`<p class="padded">Replayed by <code>${witness.fingerprint}</code>. ${describeWitness(witness)}</p>`)}
    ${report.otherModels.map(({ asked, answered, runs }) => html`<p class="padded">In ${counted(runs, 'run')}, ${visible(describeOtherModel(asked, answered))}.</p>`)}
    ${report.notes.map((note) => html`<p class="padded muted">${visible(note)}</p>`)}
    ${result.files.length > 0 ? fileTable(result.files) : ''}
  `;
}
