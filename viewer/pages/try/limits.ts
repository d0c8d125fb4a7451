import { html, type TemplateResult } from 'lit';
import type { LiveState } from '../../../shared/live.ts';
import { count, counted } from '../../ui/format.ts';

/** Each limit of the workspace, with what is left of it. */
export function renderLimits({ allowances, left, budget }: LiveState): TemplateResult | string {
  const share = (rest: number | null, cap: number | null, unit: string): string | null =>
    rest === null || cap === null ? null : `${count(rest)} of ${counted(cap, unit)}`;
  const { usd, ceiling, calls, tokens } = budget;
  const limits = [
    ['For you, in 24 hours', share(left.visitor, allowances.visitor, 'run')],
    ['In this workspace', share(left.total, allowances.total, 'run')],
    ['Budget', usd && `$${usd.left} of $${usd.cap}`],
    ['The workspace’s ceiling', ceiling && `$${ceiling.left} of $${ceiling.cap}`],
    ['Model calls', calls && share(calls.left, calls.cap, 'call')],
    ['Tokens', tokens && share(tokens.left, tokens.cap, 'token')],
  ].filter(([, words]) => words);
  if (limits.length === 0) return '';
  return html`<section aria-label="What is left">
    <dl class="facts card padded">${limits.map(([name, words]) => html`<dt>${name}</dt><dd>${words} left</dd>`)}</dl>
  </section>`;
}
