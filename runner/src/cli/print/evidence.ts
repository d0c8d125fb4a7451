import { QUESTIONS } from '../../../../shared/evidence/problems.ts';
import { countAsShown, type EvidenceReport } from '../../../../shared/evidence/reports.ts';
import { describeAnswer, STATE_LABELS } from '../../../../shared/present/answers.ts';
import { describeOtherModel, describeWitness, toPartRows } from '../../../../shared/present/derived.ts';
import { QUESTION_LABELS } from '../../../../shared/present/questions.ts';
import { plural } from '../../../../shared/text.ts';
import type { Amendment } from '../../publish/amend.ts';
import { note, print, printJson } from '../output.ts';
import { formatTable } from './table.ts';

const MOST_PROBLEMS = 30;

/** Evidence must not be able to start a line of its own, where it could pose as one of our answers. */
export function oneLine(text: string): string {
  return text.replaceAll('\n', '\\n');
}

function describeStates(runs: EvidenceReport['runs'], noun: string): string {
  const counts = Object.entries(runs) as [keyof typeof runs, number][];
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  const parts = counts
    .filter(([, count]) => count > 0)
    .map(([state, count]) => `${count} ${STATE_LABELS[state].toLowerCase()}`);
  return total === 0 ? '' : `${plural(total, noun)} (${parts.join(', ')})`;
}

/** A phrase for the runs and one for the gated changes, each only if there are any. */
export function describeRecords({ runs, changes }: Pick<EvidenceReport, 'runs' | 'changes'>): string[] {
  return [describeStates(runs, 'run'), describeStates(changes, 'gated change')].filter(Boolean);
}

export function printHeads(heads: string[]): void {
  for (const head of heads) print(`Head ${head}`);
}

export function printVerification(report: EvidenceReport): void {
  const { answers, problems, notes, signers, heads, checks, witnesses } = report;
  for (const { file, code, detail, expected, found } of problems.slice(0, MOST_PROBLEMS)) {
    print(oneLine(`${file}: ${detail} [${code}]`));
    if (expected) print(`  expected ${expected}\n  found    ${found}`);
  }
  if (problems.length > MOST_PROBLEMS) print(`… and ${problems.length - MOST_PROBLEMS} more. --json lists them all.`);
  if (problems.length > 0) print();
  print(
    formatTable(
      QUESTIONS.map((each) => [QUESTION_LABELS[each], answers[each], describeAnswer(each, answers[each], problems)]),
    ),
  );
  print();
  printDerived(report);
  const withheld = checks.withheld > 0 ? `, ${checks.withheld} withheld and not recomputed` : '';
  print(
    `${describeRecords(countAsShown(report)).join(', ') || 'No runs'}. ${plural(checks.recomputed, 'check result')} recomputed${withheld}.`,
  );
  for (const text of notes) print(text);
  for (const { fingerprint, pinned } of signers) {
    print(`Signer ${fingerprint} (${pinned ? 'pinned' : 'not pinned, so it proves no identity; pin it with --key'})`);
  }
  for (const witness of witnesses) print(`Replayed by ${witness.fingerprint}. ${describeWitness(witness)}`);
  printHeads(heads);
  const isWitnessed = witnesses.some(({ isPublisher }) => !isPublisher);
  print(
    isWitnessed
      ? 'A receipt is the word of whoever holds its key. Require one that you trust with --witness, or run patchdesk replay.'
      : 'None of this shows that the code really ran. patchdesk replay does.',
  );
}

function printDerived({ derived, otherModels }: EvidenceReport): void {
  const rows = toPartRows(derived).map(({ label, answer, detail }) => [label, answer, detail]);
  if (rows.length > 0) print(`${formatTable(rows)}\n`);
  for (const { asked, answered, runs } of otherModels) {
    print(oneLine(`In ${plural(runs, 'run')}, ${describeOtherModel(asked, answered)}.`));
  }
}

export function printAmendment(amendment: Amendment, asJson: boolean | undefined): void {
  for (const warning of amendment.warnings) note(warning);
  if (asJson) printJson(amendment);
  else {
    for (const { id, task, state, changed } of amendment.runs) {
      print(oneLine(`Run ${id} of ${task} ${changed ? 'is now' : 'was already'} ${state}.`));
    }
    for (const { id, repository, state, changed } of amendment.changes) {
      print(oneLine(`Change ${id} of ${repository} ${changed ? 'is now' : 'was already'} ${state}.`));
    }
    if (amendment.runs.length + amendment.changes.length === 0) print('No run is sealed.');
    printHeads(amendment.heads);
  }
}
