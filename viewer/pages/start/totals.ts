import { html, type TemplateResult } from 'lit';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import type { Outcome } from '../../../shared/formats/result.ts';
import type { RunSummary } from '../../../shared/formats/run.ts';
import { link } from '../../shell/route.ts';
import { count, counted } from '../../ui/format.ts';
import { scrolling } from '../../ui/scrolling.ts';
import { isFromModel, originBadge } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';

const MOST_ROWS = 12;

const KINDS: [label: string, outcomes: Outcome[]][] = [
  ['Passed', ['passed']],
  ['Failed', ['failed']],
  ['Rejected', ['rejected']],
  ['Asked', ['clarify']],
  ['Needs review', ['truncated', 'inconclusive', 'uncertain', 'refused', 'not-run']],
  ['Error', ['error']],
];

/** Runs by origin and model, so that no demonstration is counted with a model's own work. */
function toGroups(runs: ListedRun[]): RunSummary[][] {
  const groups = new Map<string, RunSummary[]>();
  for (const { summary } of runs) {
    const key = `${summary.origin} ${summary.model}`;
    if (!groups.get(key)?.push(summary)) groups.set(key, [summary]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
}

function renderRow(summaries: RunSummary[]): TemplateResult {
  const [{ model, origin }] = summaries as [RunSummary];
  const outcomes = summaries.flatMap(({ attempts }) => attempts.map(({ outcome }) => outcome));
  const cell = (total: number) => html`<td class="number ${total === 0 ? 'muted' : ''}">${count(total)}</td>`;
  return html`<tr>
    <th scope="row"><span class="row"><a href=${link('runs', { model, origin })}>${visible(model, 100)}</a>${originBadge(origin)}</span></th>
    ${cell(summaries.length)}${cell(outcomes.length)}
    ${KINDS.map(([, kinds]) => cell(outcomes.filter((outcome) => kinds.includes(outcome)).length))}
  </tr>`;
}

function renderGroups(groups: RunSummary[][], title?: string): TemplateResult | string {
  if (groups.length === 0) return '';
  const note = (text: string) =>
    html`<tr class="aside"><td class="small muted" colspan=${KINDS.length + 3}>${text}</td></tr>`;
  return html`<tbody>
    ${title && note(title)}${groups.slice(0, MOST_ROWS).map(renderRow)}
    ${groups.length > MOST_ROWS ? note(`And ${count(groups.length - MOST_ROWS)} more, on the Runs page.`) : ''}
  </tbody>`;
}

export function renderTotals(runs: ListedRun[]): TemplateResult {
  const groups = toGroups(runs);
  const byModel = ([first]: RunSummary[]): boolean => first !== undefined && isFromModel(first.origin);
  const attempts = runs.reduce((sum, { summary }) => sum + summary.attempts.length, 0);
  const table = html`<table class="table totals">
    <thead><tr>
      <th scope="col">Answers by</th>
      ${['Runs', 'Attempts', ...KINDS.map(([label]) => label)].map((label) => html`<th scope="col" class="number">${label}</th>`)}
    </tr></thead>
    ${renderGroups(groups.filter(byModel))}
    ${renderGroups(
      groups.filter((group) => !byModel(group)),
      'Demonstrations, which count in no model’s figures',
    )}
  </table>`;
  return html`<section class="stack" aria-labelledby="totals">
    <div class="stack tight">
      <h2 id="totals">Every attempt counts</h2>
      <p class="muted">
        ${counted(runs.length, 'run')} made ${counted(attempts, 'attempt')}. The outcomes below are those of attempts,
        as the signed index lists them.
      </p>
    </div>
    <div class="card">${scrolling('Totals', table)}</div>
  </section>`;
}
