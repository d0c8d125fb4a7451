import './answers.css';
import { html, type TemplateResult } from 'lit';
import { type Answer, type Answers, QUESTIONS, type Question } from '../../shared/evidence/problems.ts';
import { QUESTION_LABELS } from '../../shared/present/questions.ts';
import { toFingerprint } from '../data/pins.ts';
import { currentRoute } from '../data/route.ts';
import { type Appearance, badge, status } from './status.ts';

const ANSWER_APPEARANCE: Record<Answer, Appearance> = {
  yes: ['good', 'passed'],
  partly: ['warn', 'none'],
  unknown: ['plain', 'question'],
  no: ['bad', 'failed'],
};

const ANSWER_WORDS: Record<Answer, string> = { yes: 'Yes', partly: 'Partly', unknown: 'Not checked', no: 'No' };

/** What the answers are about. A signature says little until the reader has pinned its key. */
export interface Verified {
  answers: Answers;
  pinned: boolean;
}

export function answerStatus({ answers, pinned }: Verified, question: Question): TemplateResult {
  const answer = answers[question];
  if (question !== 'signed' || answer !== 'yes') return status(ANSWER_APPEARANCE[answer], ANSWER_WORDS[answer]);
  return pinned
    ? status(ANSWER_APPEARANCE.yes, 'Yes, by a key you pinned')
    : status(['info', 'info'], 'Yes, key not pinned');
}

/** The five answers side by side. They are never added up to one badge. */
export function answerStrip(verified: Verified): TemplateResult {
  return html`<dl class="answers">
    ${QUESTIONS.map(
      (question) => html`<div data-question=${question}>
        <dt>${QUESTION_LABELS[question]}</dt><dd>${answerStatus(verified, question)}</dd>
      </div>`,
    )}
  </dl>`;
}

/** Whoever made a link chose the fingerprint in it, so a match is reported and pins nothing. */
export function linkMatch(signers: string[]): TemplateResult | string {
  const named = currentRoute().params.get('key');
  if (named === null) return '';
  return signers.includes(toFingerprint(named) ?? '')
    ? badge(['plain', 'info'], 'Signer matches this link')
    : badge(['bad', 'failed'], 'Signer does not match this link');
}
