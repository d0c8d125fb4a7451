import './pd-copy.ts';
import { html, type TemplateResult } from 'lit';
import { type Problem, QUESTIONS, type Question } from '../../shared/evidence/problems.ts';
import { describeAnswer } from '../../shared/present/answers.ts';
import { QUESTION_LABELS } from '../../shared/present/questions.ts';
import { pins } from '../data/pins.ts';
import type { EvidenceStore } from '../data/store.ts';
import { answerStatus, type Verified } from './answers.ts';
import { status } from './status.ts';

/** The five answers, each with what it means. `more` adds to a question's row. */
export function answerList(
  verified: Verified & { problems: Problem[] },
  more: Partial<Record<Question, unknown>> = {},
): TemplateResult {
  return html`<dl class="answer-list divided">
    ${QUESTIONS.map(
      (question) => html`<div class="padded" data-question=${question}>
        <dt>${QUESTION_LABELS[question]}</dt>
        <dd>${answerStatus(verified, question)}</dd>
        <dd class="stack tight">
          <span class="muted">${describeAnswer(question, verified.answers[question], verified.problems)}</span>${more[question]}
        </dd>
      </div>`,
    )}
  </dl>`;
}

/** A key's fingerprint, and the button that pins or unpins it. */
export function signerRow(store: EvidenceStore, fingerprint: string): TemplateResult {
  const isPinned = store.pinned.includes(fingerprint);
  const toggle = (): Promise<void> => store.setPinned(fingerprint, !isPinned);
  return html`<div class="row">
    <code>${fingerprint}</code>
    <button class="button small" @click=${toggle}>${isPinned ? 'Unpin this key' : 'Pin this key'}</button>
    <pd-copy .text=${fingerprint} what="the fingerprint"></pd-copy>
    ${pins.isUnsaved(fingerprint) ? status(['warn', 'warning'], 'This browser cannot keep the pin. It ends when you reload or leave.') : ''}
  </div>`;
}
