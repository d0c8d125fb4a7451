import { html, type TemplateResult } from 'lit';
import type { AgentPolicy } from '../../../shared/formats/agent.ts';
import type { Call, Run } from '../../../shared/formats/run.ts';
import { sumUsd } from '../../../shared/money.ts';
import { reasonLabel } from '../../../shared/present/reasons.ts';
import { link } from '../../data/route.ts';
import { count, counted } from '../../ui/format.ts';
import { ORIGIN_MEANINGS, runtimeWords } from '../../ui/meanings.ts';
import { dollars, duration, moment, NOT_MEASURED } from '../../ui/measures.ts';
import { scrolling } from '../../ui/scrolling.ts';
import { timeline } from '../../ui/timeline.ts';
import { visible } from '../../ui/visible.ts';
import '../../ui/pd-parts.ts';

export function renderTimeline({ events, startedAt, finishedAt }: Run): TemplateResult {
  const took = duration(Math.max(0, Date.parse(finishedAt) - Date.parse(startedAt)));
  return html`<div class="card">
    <header class="row spread"><h3>Time line</h3><span class="small muted">${moment(startedAt)}, ${took} in all</span></header>
    ${timeline(events)}
  </div>`;
}

function describeAgentLimits({ limits: { calls, usd, seconds } }: AgentPolicy): string {
  return `at most ${counted(calls, 'call')}${usd === null ? '' : `, $${usd}`} and ${count(seconds)} s`;
}

export function renderLimits(run: Run): TemplateResult {
  const { policy, task } = run;
  const runtime = (run.attempts.find(({ execution }) => execution)?.execution ?? run.start)?.runtime;
  const wasIgnored = run.attempts.some(({ calls }) => calls.some(({ ignored }) => ignored));
  const isCorrecting = policy.approach === 'correct';
  const facts: [string, string | null | false | undefined][] = [
    ['Origin', ORIGIN_MEANINGS[run.origin]],
    ['Each run of the suite', task.terms.suite && `at most ${task.terms.suite.seconds} s`],
    [
      'Each check',
      (!task.terms.suite || task.terms.outline.length > 0) &&
        `${task.terms.limits.seconds} s, ${count(task.terms.limits.memory_mb)} MB`,
    ],
    ['The agent, in all', policy.agent && describeAgentLimits(policy.agent)],
    ['Samples', policy.approach === 'sample' && count(policy.samples)],
    ['Corrections', isCorrecting && `at most ${policy.corrections}, with feedback of ${policy.feedback}`],
    ['Each reply', policy.maxOutputTokens !== null && `at most ${counted(policy.maxOutputTokens, 'token')}`],
    ['Each request', policy.timeoutSeconds !== null && `at most ${policy.timeoutSeconds} s`],
    ['Temperature', policy.temperature?.toString()],
    [
      'Thinking asked for',
      policy.thinking && policy.thinking + (wasIgnored ? ', but the model thought all the same' : ''),
    ],
    ['Effort asked for', policy.reasoningEffort],
    ['Provider', run.provider],
    ['Sandbox', runtime ? runtimeWords(runtime) : 'nothing ran'],
    ['Runner', `patchdesk ${run.runner}, prompt version ${policy.agent?.prompt ?? policy.prompt}`],
  ];
  return html`<div class="card">
    <header><h3>Origin, limits and settings</h3></header>
    <dl class="facts padded">
      ${facts.map(([name, value]) => (value ? html`<dt>${name}</dt><dd>${visible(value, 300)}</dd>` : ''))}
      <dt>Campaign</dt><dd><a href=${link('runs', { campaign: run.campaign })}><code>${run.campaign}</code></a></dd>
      <dt>Run</dt><dd><code>${run.id}</code></dd>
      <dt>Contract</dt><dd><code>${task.contract}</code></dd>
    </dl>
  </div>`;
}

function renderCall(attempt: number, call: Call): TemplateResult {
  const { usage } = call;
  const ending = [reasonLabel(call.reason), call.status && `HTTP ${call.status}`, call.finishReason].filter(Boolean);
  return html`<tr>
    <th scope="row">${attempt}</th>
    <td>${visible(ending.join(', '), 200)}</td>
    <td>${call.requestId === null ? 'none given' : html`<code class="whole">${visible(call.requestId, 100)}</code>`}</td>
    <td class="number">${duration(call.ms)}</td>
    <td class="number">${usage ? count(usage.input) : NOT_MEASURED}</td>
    <td class="number">${usage ? count(usage.output) : NOT_MEASURED}${usage?.reasoning ? ` (${count(usage.reasoning)} reasoning)` : ''}</td>
    <td class="number">${dollars(call.chargedUsd)}</td>
  </tr>`;
}

export function renderCalls({ attempts }: Run): TemplateResult {
  const calls = attempts.flatMap((attempt) => attempt.calls.map((call) => ({ attempt: attempt.number, call })));
  const cost = dollars(sumUsd(calls.map(({ call }) => call.chargedUsd)));
  const table = (rows: number): TemplateResult => html`<table class="table">
    <thead><tr>
      <th>Attempt</th><th>Result</th><th>Request id</th><th class="number">Time</th>
      <th class="number">Tokens in</th><th class="number">Tokens out</th><th class="number">Cost</th>
    </tr></thead>
    <tbody>${calls.slice(0, rows).map(({ attempt, call }) => renderCall(attempt, call))}</tbody>
  </table>`;
  return html`<div class="card">
    <header class="row spread"><h3>Model calls</h3>${calls.length > 0 ? html`<span class="small muted">Cost of all: ${cost}</span>` : ''}</header>
    ${calls.length > 0 ? html`<pd-parts class="divided" noun="call" size="10" .total=${calls.length} .first=${(rows: number) => scrolling('Model calls', table(rows))}></pd-parts>` : html`<p class="padded muted">This run called no model. Tokens and cost: ${NOT_MEASURED}.</p>`}
  </div>`;
}
