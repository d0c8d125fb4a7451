import { html, type PropertyValues, type TemplateResult } from 'lit';
import { customElement, property } from 'lit/decorators.js';
import { describeEnding, FINISHED } from '../../../../shared/derive/agent/ending.ts';
import type { AgentPolicy, AgentSession, Trajectory } from '../../../../shared/formats/agent.ts';
import type { Attempt } from '../../../../shared/formats/run.ts';
import { sumUsd } from '../../../../shared/money.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import { type Step, toSteps } from '../../../../shared/present/steps.ts';
import { withoutAdvice } from '../../../../shared/present/without-advice.ts';
import { counted } from '../../../ui/format.ts';
import { dollars, duration } from '../../../ui/measures.ts';
import { lazyFold } from '../../../ui/pd-fold.ts';
import { notice } from '../../../ui/states.ts';
import { View } from '../../../ui/view.ts';
import { visible } from '../../../ui/visible.ts';
import '../../../ui/pd-parts.ts';
import './agent.css';
import { labelledText, renderStep } from './step.ts';

/** What an agent did in one attempt: how it was started, each of its calls, and how it ended. */
@customElement('pd-trajectory')
export class PdTrajectory extends View {
  @property({ attribute: false }) agent!: AgentPolicy;
  @property({ attribute: false }) attempt!: Attempt;
  private steps: Step[] = [];

  protected override willUpdate(changed: PropertyValues): void {
    const { calls, exchange } = this.attempt;
    if (changed.has('attempt')) this.steps = exchange?.trajectory ? toSteps(calls, exchange.trajectory) : [];
  }

  override render(): TemplateResult {
    const { calls, exchange, agent: session } = this.attempt;
    const tokens = calls.reduce((sum, { usage }) => sum + (usage ? usage.input + usage.output : 0), 0);
    const cost = dollars(sumUsd(calls.map(({ chargedUsd }) => chargedUsd)));
    const sealed = 'The steps of a correction can quote hidden checks, so they are sealed. Its calls and cost are not.';
    return html`<div class="card">
      <header class="row spread">
        <h3>What the agent did</h3>
        <span class="small muted">${counted(calls.length, 'call')} · ${counted(tokens, 'token')} · Cost: ${cost}</span>
      </header>
      <div class="divided">
        ${renderSession(this.agent, session)}
        ${exchange ? '' : html`<div class="padded">${notice('plain', 'Withheld', sealed, 'lock')}</div>`}
        ${this.steps.length > 0 ? this.renderSteps() : ''}
        ${exchange?.trajectory && renderRest(exchange.trajectory)}
      </div>
    </div>`;
  }

  private renderSteps(): TemplateResult {
    const first = (count: number): TemplateResult =>
      html`<ol class="agent-steps bare divided" aria-label="The agent’s steps">${this.steps.slice(0, count).map(renderStep)}</ol>`;
    return html`<p class="agent-columns row spread small muted"><span>Step</span><span>Tokens and cost so far</span></p>
      <pd-parts class="divided" noun="step" .total=${this.steps.length} .first=${first}></pd-parts>`;
  }
}

function describeEnd({ end, exitCode, ms }: AgentSession): string {
  const how =
    end === FINISHED
      ? 'The agent finished.'
      : (withoutAdvice(describeEnding(end)) ?? `Cut short: ${reasonLabel(end)}.`);
  return [how, exitCode && `Exit status ${exitCode}.`, ms !== null && `It ran for ${duration(ms)}.`]
    .filter(Boolean)
    .join(' ');
}

function renderSession({ command, preset }: AgentPolicy, session: AgentSession | undefined): TemplateResult {
  const isShort = command.length <= 120 && !command.includes('\n');
  const whole = html`<pd-text name="agent-command.txt" .text=${command}></pd-text>`;
  return html`<dl class="facts padded">
    ${preset && html`<dt>Agent</dt><dd>${visible(`${preset.name} ${preset.version}`, 200)}</dd>`}
    <dt>Command</dt>
    <dd>${isShort ? whole : html`<details><summary><code>${visible(command.slice(0, 50).replace(/\s+/g, ' '))}…</code></summary>${whole}</details>`}</dd>
    ${session && html`<dt>Image</dt><dd><code>${visible(session.image, 300)}</code> <code class="muted" title=${session.imageDigest}>${visible(session.imageDigest.slice(0, 19))}</code></dd>`}
    <dt>Ending</dt><dd>${session ? describeEnd(session) : 'The agent was not started.'}</dd>
  </dl>`;
}

function renderRest({ request, refused, removed = [], setAside, log }: Trajectory): unknown[] {
  const list = (all: typeof refused): string => all.map(({ message, count }) => `${count} × ${message}`).join('\n');
  const folds: [title: string, label: string, text: string][] = [
    ['The request that it was given', 'PATCHDESK_REQUEST', request],
    ['Requests that the runner refused', 'Never sent, and not charged', list(refused)],
    ['What the runner took out of requests', 'The model did not get these', list(removed)],
    ['Changes that were set aside', 'The task does not let a repair change these', setAside.join('\n')],
    ['What the agent printed', 'The end of its output', log],
  ];
  return folds.map(([title, label, text]) => text && lazyFold(title, () => labelledText(label, 'agent.txt', text)));
}
