import { html, type TemplateResult } from 'lit';
import type { Call } from '../../../../shared/formats/run.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import { type Action, type Reply, type Step, wasActedOn } from '../../../../shared/present/steps.ts';
import { count, counted } from '../../../ui/format.ts';
import { dollars, duration, NOT_MEASURED } from '../../../ui/measures.ts';
import '../../../ui/pd-text.ts';
import { lazyFold } from '../../../ui/pd-fold.ts';
import { status } from '../../../ui/status.ts';
import { visible } from '../../../ui/visible.ts';

const HEADLINE = 200;
const WRITTEN_AHEAD = 'The model wrote this before its command could run, so any output in it is made up';

export function labelledText(label: string, name: string, text: string): TemplateResult {
  return html`<div class="stack tight">
    <b class="small muted">${visible(label, 100)}</b>
    ${text ? html`<pd-text class="block" name=${name} .text=${text}></pd-text>` : html`<span class="muted">Nothing.</span>`}
  </div>`;
}

/** One request of an agent: a line with its command and the running totals, which opens to all that was said. */
export function renderStep(step: Step): TemplateResult {
  const { number, others, total } = step;
  const repeats = others.length > 0 ? html`<span class="muted">Sent ${count(others.length + 1)} times.</span> ` : '';
  const summary = html`<span class="muted">${number}</span>
    <span class="headline">${repeats}${renderHeadline(step)}</span>
    <span class="running small muted"><span>${counted(total.tokens, 'token')}</span> ${total.usd === null ? '' : html`<span>$${total.usd}</span>`}</span>`;
  return html`<li>${lazyFold(summary, () => renderDetails(step))}</li>`;
}

function renderHeadline(reply: Reply): unknown {
  const { call, actions, text } = reply;
  const [first] = actions;
  const start = (words: string): unknown => visible(words.trim().slice(0, HEADLINE));
  if (call.reason !== 'answered') return status(['warn', 'warning'], `No reply: ${reasonLabel(call.reason)}`);
  if (!first) return start(text) || 'An empty reply';
  const unproven = wasActedOn(reply) ? '' : html`<span class="muted">Asked for, with no result:</span> `;
  return html`${unproven}${actions.length > 1 ? `${actions.length} actions: ` : ''}<code>${start(first.isCommand ? first.input : `${first.tool} ${first.input}`)}</code>`;
}

function renderDetails(step: Step): TemplateResult {
  return html`${step.given.map((each) => labelledText(`Sent to the model (${each.role})`, 'message.txt', each.text))}
    ${renderReply(step)}${renderOthers(step)}`;
}

/** Only a result comes from the agent. The model's words stand apart from it, since they can look just like one. */
function renderReply({ call, thinking, text, afterCommand, actions }: Reply): TemplateResult {
  const said = text.slice(0, text.length - afterCommand.length);
  const ahead = afterCommand.trim();
  return html`${thinking && labelledText('The model thought', 'thinking.txt', thinking)}
    ${said && labelledText('The model’s words, which nothing has checked', 'reply.txt', said)}
    ${ahead && labelledText(WRITTEN_AHEAD, 'reply.txt', ahead)}
    ${actions.map(renderAction)}
    <p class="small muted">Tokens: ${describeUsage(call)}. Cost: ${dollars(call.chargedUsd)}. Time: ${duration(call.ms)}.</p>`;
}

function renderOthers({ others }: Step): TemplateResult | string {
  if (others.length === 0) return '';
  const folds = others.map((reply) =>
    lazyFold(html`<span class="headline">Another call: ${renderHeadline(reply)}</span>`, () => renderReply(reply)),
  );
  return html`<p>The agent sent this same request ${count(others.length + 1)} times, as agents do after a failure or a long wait. The totals count every call.</p>
    <div class="agent-repeats divided">${folds}</div>`;
}

function describeUsage({ usage }: Call): string {
  if (!usage) return NOT_MEASURED;
  const parts = [
    usage.cached && `${count(usage.cached)} cached`,
    usage.written && `${count(usage.written)} written to the cache`,
  ].filter(Boolean);
  return `${count(usage.input)} in${parts.length > 0 ? ` (${parts.join(', ')})` : ''}, ${count(usage.output)} out`;
}

function renderAction({ tool, input, isCommand, result }: Action): TemplateResult {
  const unproven = html`<p class="muted">No later request holds a result, so the record does not show that this was run.</p>`;
  return html`${labelledText(isCommand ? 'Command' : `Tool: ${tool}`, 'command.txt', input)}
    ${result === null ? unproven : labelledText('Result, as the agent reported it', 'result.txt', result)}`;
}
