import { html, type TemplateResult } from 'lit';
import { messageOf } from '../../shared/text.ts';
import { type IconName, icon } from './icons.ts';
import { visible } from './visible.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

export const TONE_ICONS: Record<Tone, IconName> = {
  good: 'passed',
  bad: 'failed',
  warn: 'warning',
  info: 'info',
  plain: 'info',
};

export function notice(tone: Tone, title: unknown, body?: unknown, symbol = TONE_ICONS[tone]): TemplateResult {
  return html`<div class="notice ${tone}" role=${tone === 'bad' ? 'alert' : 'note'}>
    ${icon(symbol)}
    <div class="stack tight"><strong>${title}</strong>${body ? html`<div>${body}</div>` : ''}</div>
  </div>`;
}

export function loading(words: string): TemplateResult {
  return html`<p class="loading" role="status">${words}…</p>`;
}

export function empty(title: string, body: unknown): TemplateResult {
  return html`<div class="empty"><strong>${title}</strong><div class="muted">${body}</div></div>`;
}

export function failure(error: unknown): TemplateResult {
  return notice(
    'warn',
    'Could not load this',
    html`<div class="row">
      <span>${visible(messageOf(error))}</span>
      <button class="button small" @click=${() => location.reload()}>Try again</button>
    </div>`,
  );
}
