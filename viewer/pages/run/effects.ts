import { html, type TemplateResult } from 'lit';
import { changesBetween } from '../../../shared/judge/outcome.ts';
import { suiteLists } from '../../../shared/present/suite.ts';
import type { Column } from '../../data/columns.ts';
import { count, counted } from '../../ui/format.ts';
import { type Appearance, status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import { linkToCheck, type RunView } from './run-view.ts';

const SHOWN_OPEN = 8;
const MOST_ITEMS = 200;

const LOOKS: Record<string, Appearance> = {
  Fixed: ['good', 'up'],
  Broke: ['bad', 'down'],
  Regressed: ['bad', 'down'],
  'Still failing': ['bad', 'failed'],
};

type List = [label: string, items: string[]];

function listsOf({ run, shown: { execution } }: RunView, base: Column): List[] {
  if (!execution) return [];
  const { recovered, broke } = changesBetween(base.execution, execution);
  const still = execution.results.filter(
    ({ id, status }) => status === 'failed' && base.results.get(id)?.status === 'failed',
  );
  const moved: List[] = execution.suite
    ? suiteLists(run.task, run.start, execution)
    : [
        ['Broke', broke],
        ['Fixed', recovered],
      ];
  const lists: List[] = [...moved, ['Still failing', still.map(({ id }) => id)]];
  return lists.filter(([, items]) => items.length > 0);
}

/** Under a diff: the checks that it fixed and broke, against the code that it is a diff from. */
export function renderEffects(view: RunView, base: Column): TemplateResult | string {
  if (!view.shown.execution || base === view.shown) return '';
  const lists = listsOf(view, base);
  return html`<div class="card effects">
    <header class="row spread"><h3>What it fixed or broke</h3><span class="small muted">${base.name} → ${view.shown.name}</span></header>
    <div class="divided">
      ${lists.length > 0 ? lists.map((list) => renderList(view, list)) : html`<p class="padded muted">No check was seen to go from failing to passing, or back.</p>`}
    </div>
  </div>`;
}

function renderList({ run, shown }: RunView, [label, items]: List): TemplateResult {
  const calls = new Set(run.task.terms.outline.map(({ id }) => id));
  const item = (id: string): TemplateResult => {
    const name = html`<code>${visible(id, 300)}</code>`;
    return html`<li>${calls.has(id) ? html`<a class="to-check" href=${linkToCheck(id, shown)}>${name}</a>` : name}</li>`;
  };
  const title = `${label} (${count(items.length)})`;
  const look = LOOKS[label];
  const more = items.length - MOST_ITEMS;
  return html`<details class="folded" ?open=${items.length <= SHOWN_OPEN}>
    <summary>${look ? status(look, title) : title}</summary>
    <div><ul class="bare">
      ${items.slice(0, MOST_ITEMS).map(item)}
      ${more > 0 ? html`<li class="muted">and ${counted(more, 'more', 'more')}, in the bundle</li>` : ''}
    </ul></div>
  </details>`;
}
