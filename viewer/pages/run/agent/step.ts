import { html, type TemplateResult } from 'lit';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import type { Action, Step } from '../../../../shared/present/steps.ts';
import { count, counted } from '../../../ui/format.ts';
import { dollars, duration, NOT_MEASURED } from '../../../ui/measures.ts';
import '../../../ui/pd-text.ts';
import { lazyFold } from '../../../ui/pd-fold.ts';
import { status } from '../../../ui/status.ts';
import { visible } from '../../../ui/visible.ts';

const HEADLINE = 200;

export function labelledText(label: string, name: string, text: string): TemplateResult {
  return html`<div class="stack tight">
    <b class="small muted">${visible(label, 100)}</b>
    ${text ? html`<pd-text class="block" name=${name} .text=${text}></pd-text>` : html`<span class="muted">Nothing.</span>`}
  </div>`;
}

/** One call of an agent: a line with its command and the running totals, which opens to all that was said. */
export function renderStep(step: Step): TemplateResult {
  const { number, total } = step;
  const summary = html`<span class="muted">${number}</span>
    <span class="headline">${renderHeadline(step)}</span>
    <span class="running small muted"><span>${counted(total.tokens, 'token')}</span> ${total.usd === null ? '' : html`<span>$${total.usd}</span>`}</span>`;
  return html`<li>${lazyFold(summary, () => renderDetails(step))}</li>`;
}

function renderHeadline({ call, actions, text }: Step): unknown {
  const [first, ...others] = actions;
  const start = (words: string): unknown => visible(words.trim().slice(0, HEADLINE));
  if (call.reason !== 'answered') return status(['warn', 'warning'], `No reply: ${reasonLabel(call.reason)}`);
  if (!first) return start(text) || 'An empty reply';
  return html`${others.length > 0 ? `${actions.length} actions: ` : ''}<code>${start(first.isCommand ? first.input : `${first.tool} ${first.input}`)}</code>`;
}

function renderDetails({ call, given, thinking, text, actions }: Step): TemplateResult {
  const { usage } = call;
  const parts = [
    usage?.cached && `${count(usage.cached)} cached`,
    usage?.written && `${count(usage.written)} written to the cache`,
  ];
  const cached = parts.some(Boolean) ? ` (${parts.filter(Boolean).join(', ')})` : '';
  const tokens = usage ? `${count(usage.input)} in${cached}, ${count(usage.output)} out` : NOT_MEASURED;
  return html`${given.map((each) => labelledText(`Sent to the model (${each.role})`, 'message.txt', each.text))}
    ${thinking && labelledText('The model thought', 'thinking.txt', thinking)}
    ${text && labelledText('The model said', 'reply.txt', text)}
    ${actions.map(renderAction)}
    <p class="small muted">Tokens: ${tokens}. Cost: ${dollars(call.chargedUsd)}. Time: ${duration(call.ms)}.</p>`;
}

function renderAction({ tool, input, isCommand, result }: Action): TemplateResult {
  return html`${labelledText(isCommand ? 'Command' : `Tool: ${tool}`, 'command.txt', input)}
    ${result === null ? html`<p class="muted">No later call holds its result.</p>` : labelledText('Result, as the agent reported it', 'result.txt', result)}`;
}
