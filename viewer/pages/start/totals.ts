import { html, type TemplateResult } from 'lit';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import { Outcome } from '../../../shared/formats/result.ts';
import type { RunSummary } from '../../../shared/formats/run.ts';
import { NO_AGENT } from '../../data/listed-run.ts';
import { link } from '../../data/route.ts';
import { count, counted, words } from '../../ui/format.ts';
import { scrolling } from '../../ui/scrolling.ts';
import { isFromModel, originBadge } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';

const MOST_ROWS = 12;

const labelOf = (outcome: Outcome): string => (outcome === 'clarify' ? 'Asked' : words(outcome));

function outcomesOf(summaries: RunSummary[]): Outcome[] {
  return summaries.flatMap(({ attempts }) => attempts.map(({ outcome }) => outcome));
}

/** Runs by origin, model and agent, so that no demonstration or agent is counted with a model's own work. */
function toGroups(runs: ListedRun[]): RunSummary[][] {
  const groups = new Map<string, RunSummary[]>();
  for (const { summary } of runs) {
    const key = JSON.stringify([summary.origin, summary.model, summary.agent]);
    if (!groups.get(key)?.push(summary)) groups.set(key, [summary]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

function renderRow(summaries: RunSummary[], kinds: Outcome[]): TemplateResult {
  const [{ model, origin, agent }] = summaries as [RunSummary];
  const filters = { model, origin, agent: agent ?? NO_AGENT };
  const outcomes = outcomesOf(summaries);
  const cell = (label: string, content: unknown) => html`<td class="number" data-label=${label}>${content}</td>`;
  const total = (attempt: Outcome): TemplateResult => {
    const { length } = outcomes.filter((outcome) => outcome === attempt);
    return length === 0
      ? html`<span class="muted">0</span>`
      : html`<a href=${link('runs', { ...filters, attempt })}>${count(length)}<span class="offscreen"> ${attempt}</span></a>`;
  };
  return html`<tr>
    <th scope="row"><span class="row"><a href=${link('runs', filters)}>${visible(agent ? `${agent} with ${model}` : model, 100)}</a>${originBadge(origin)}</span></th>
    ${cell('Runs', count(summaries.length))}${cell('Attempts', count(outcomes.length))}
    ${kinds.map((kind) => cell(labelOf(kind), total(kind)))}
  </tr>`;
}

function renderGroups(groups: RunSummary[][], kinds: Outcome[], title?: string): TemplateResult | string {
  if (groups.length === 0) return '';
  const note = (text: string) =>
    html`<tr class="aside"><td class="small muted" colspan=${kinds.length + 3}>${text}</td></tr>`;
  return html`<tbody>
    ${title && note(title)}${groups.slice(0, MOST_ROWS).map((group) => renderRow(group, kinds))}
    ${groups.length > MOST_ROWS ? note(`And ${count(groups.length - MOST_ROWS)} more, on the Runs page.`) : ''}
  </tbody>`;
}

/** Every outcome that occurred has a column of its own, and each figure leads to its runs. */
export function renderTotals(runs: ListedRun[]): TemplateResult {
  const groups = toGroups(runs);
  const byModel = ([first]: RunSummary[]): boolean => first !== undefined && isFromModel(first.origin);
  const outcomes = outcomesOf(groups.flat());
  const kinds = Outcome.options.filter((kind) => kind === 'passed' || kind === 'failed' || outcomes.includes(kind));
  const demonstrations = groups.filter((group) => !byModel(group));
  const table = html`<table class="table totals stacked">
    <thead><tr>
      <th scope="col">Answers by</th>
      ${['Runs', 'Attempts', ...kinds.map(labelOf)].map((label) => html`<th scope="col" class="number">${label}</th>`)}
    </tr></thead>
    ${renderGroups(groups.filter(byModel), kinds)}
    ${renderGroups(demonstrations, kinds, 'Demonstrations, which count in no model’s figures')}
  </table>`;
  return html`<section class="stack" aria-labelledby="totals">
    <div class="stack tight">
      <h2 id="totals">Every attempt counts</h2>
      <p class="muted">
        ${counted(runs.length, 'run')} made ${counted(outcomes.length, 'attempt')}. The outcomes are those of attempts,
        from the signed index. <a href=${link(['guide', 'outcomes'])}>What each means</a>
      </p>
    </div>
    <div class="card">${scrolling('Totals', table)}</div>
  </section>`;
}
