import { html, type TemplateResult } from 'lit';
import type { Outcome, Status } from '../../shared/formats/result.ts';
import type { Origin } from '../../shared/formats/run.ts';
import { ORIGIN_LABELS, OUTCOME_LABELS } from '../../shared/present/labels.ts';
import { count } from './format.ts';
import { type IconName, icon } from './icons.ts';
import type { Tone } from './states.ts';

export type Appearance = [Tone, IconName];

export const OUTCOME_APPEARANCE: Record<Outcome, Appearance> = {
  passed: ['good', 'passed'],
  failed: ['bad', 'failed'],
  rejected: ['bad', 'barred'],
  truncated: ['warn', 'warning'],
  clarify: ['info', 'question'],
  inconclusive: ['warn', 'warning'],
  uncertain: ['warn', 'warning'],
  refused: ['warn', 'warning'],
  'not-run': ['warn', 'none'],
  error: ['warn', 'warning'],
};

const ORIGIN_APPEARANCE: Record<Origin, Appearance> = {
  live: ['info', 'bolt'],
  replay: ['plain', 'again'],
  imported: ['plain', 'tray'],
  reference: ['warn', 'book'],
  scripted: ['warn', 'pen'],
};

/** A status is always an icon and a word, never a colour alone. */
export function status([tone, symbol]: Appearance, word: unknown): TemplateResult {
  return html`<span class="status ${tone}">${icon(symbol)}<span>${word}</span></span>`;
}

export function badge([tone, symbol]: Appearance, word: unknown): TemplateResult {
  return html`<span class="badge ${tone}">${icon(symbol)}<span>${word}</span></span>`;
}

/** Five outcomes share the label "Needs review", so each of those also gives its own name. */
export function outcomeWords(outcome: Outcome): string {
  const label = OUTCOME_LABELS[outcome];
  return label === OUTCOME_LABELS.uncertain ? `${label}: ${outcome.replace('-', ' ')}` : label;
}

export function outcomeStatus(outcome: Outcome): TemplateResult {
  return status(OUTCOME_APPEARANCE[outcome], outcomeWords(outcome));
}

export function checkStatus(value: Status, word: unknown = value): TemplateResult {
  return status(OUTCOME_APPEARANCE[value], word);
}

export function originBadge(origin: Origin): TemplateResult {
  return badge(ORIGIN_APPEARANCE[origin], ORIGIN_LABELS[origin]);
}

/** Whether a model wrote the proposals. The others were written to show something, and count in no model's figures. */
export function isFromModel(origin: Origin): boolean {
  return origin !== 'reference' && origin !== 'scripted';
}

/** How many checks passed, as a number and a bar. */
export function tally(passed: number, total: number): TemplateResult {
  return html`<span class="tally">
    <svg viewBox="0 0 ${total} 1" preserveAspectRatio="none" aria-hidden="true">
      <rect width=${passed} height="1"></rect>
    </svg>
    <span>${count(passed)} of ${count(total)}</span>
  </span>`;
}
