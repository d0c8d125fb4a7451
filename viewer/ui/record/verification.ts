import { html, type TemplateResult } from 'lit';
import { type Answer, QUESTIONS, type Question, worse } from '../../../shared/evidence/problems.ts';
import type { BundleReport } from '../../../shared/evidence/reports.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { answerList, signerRow } from '../answer-list.ts';
import { linkMatch } from '../answers.ts';
import { count, counted } from '../format.ts';
import { icon } from '../icons.ts';
import type { Appearance } from '../status.ts';
import './record.css';

/** What a weak answer leaves open. A record that answers "no" to another question is never shown. */
const SHORTFALLS: Record<Question, Partial<Record<Answer, string>>> = {
  intact: {},
  bound: {},
  verdicts: { partly: 'its hidden checks are sealed, so their verdicts were not recomputed' },
  signed: { no: 'it lacks a good signature by a key that you trust', unknown: 'its signature was not checked' },
  complete: {
    no: 'the signed index does not account for it',
    unknown: 'it was not checked against a whole index',
    partly: 'some planned runs have no result',
  },
};

/** The five answers as one sentence, which is never stronger than the weakest of them. */
function toSentence({ answers, problems, pinned }: BundleReport): [Appearance, lead: string, rest: string] {
  const weakest = QUESTIONS.map((question) => answers[question]).reduce(worse);
  const shortfalls = QUESTIONS.filter((question) => answers[question] !== 'yes').map(
    (question) => SHORTFALLS[question][answers[question]] ?? 'a part of it could not be checked',
  );
  const said = [...new Set(shortfalls)].join(', and ');
  if (weakest === 'no') return [['bad', 'failed'], 'Not verified', `: ${said}.`];
  if (problems.length > 0) return [['warn', 'warning'], 'Not fully verified', said ? `: ${said}.` : '.'];
  const lead = 'Verified in this browser';
  if (said) return [['warn', 'none'], lead, `, but ${said}.`];
  return pinned
    ? [['good', 'passed'], lead, ', and signed by a key that you pinned.']
    : [['info', 'info'], lead, ', but you have not pinned the key that signed it.'];
}

/** Verification in a sentence, which opens to the separate questions. */
export function renderVerification(store: EvidenceStore, report: BundleReport): TemplateResult {
  const [[tone, symbol], lead, rest] = toSentence(report);
  const { recomputed, withheld } = report.checks;
  const isIndexUnread = store.hasIndex && !store.index.done;
  const more = {
    verdicts: html`<span>${counted(recomputed, 'status', 'statuses')} recomputed${withheld > 0 ? `; ${count(withheld)} withheld and not recomputed` : ''}.</span>`,
    signed: report.signer && signerRow(store, report.signer),
    complete: isIndexUnread
      ? html`<p><button class="button small" @click=${() => store.loadAll()}>Read the whole index</button></p>`
      : '',
  };
  return html`<details class="verification">
    <summary class=${tone}>
      ${icon(symbol)}
      <span><b>${lead}</b>${rest} ${linkMatch(report.signer ? [report.signer] : [])}</span>
      <span class="opener small"><span class="wide">The five questions</span>${icon('chevron')}</span>
    </summary>
    ${answerList(report, more)}
  </details>`;
}
