import { html, type TemplateResult } from 'lit';
import { explainSuite, suiteFacts, suiteLists } from '../../../../shared/present/suite.ts';
import { renderFacts } from '../../../ui/facts.ts';
import { count, counted } from '../../../ui/format.ts';
import '../../../ui/pd-text.ts';
import { notice } from '../../../ui/states.ts';
import { visible } from '../../../ui/visible.ts';
import type { RunView } from '../run-view.ts';

const SHOWN_OPEN = 5;
const MOST_ITEMS = 200;

/** Under the verdict: what the shown attempt fixed and broke, and on what it ran. */
export function renderSuiteSummary({ run, shown, columns }: RunView): TemplateResult {
  const { execution, attempt } = shown;
  const [cause, ...details] = (execution && explainSuite(run.task, run.start, execution))?.split('\n') ?? [];
  const lists = execution ? suiteLists(run.task, run.start, execution) : [];
  const facts = suiteFacts(run.task, execution ?? run.start, attempt?.proposal ?? null);
  return html`
    ${cause ? notice('warn', visible(cause), details.length > 0 && html`<pd-text class="block" name="log.txt" .text=${details.join('\n')}></pd-text>`) : ''}
    <div class="columns">
      <div class="card">
        <header><b>What ${columns.length > 2 ? shown.name.toLowerCase() : 'the patch'} changed in the tests’ results</b></header>
        ${lists.length > 0 ? html`<div class="divided">${lists.map(renderList)}</div>` : html`<p class="padded muted">${execution ? 'No test was fixed, and none regressed.' : 'No test ran.'}</p>`}
      </div>
      <div class="card">
        <header><b>What ran</b></header>
        ${renderFacts(facts)}
      </div>
    </div>`;
}

function renderList([label, items]: [string, string[]]): TemplateResult {
  const more = items.length - MOST_ITEMS;
  return html`<details class="folded" ?open=${items.length <= SHOWN_OPEN}>
    <summary>${label} (${count(items.length)})</summary>
    <div><ul class="bare">
      ${items.slice(0, MOST_ITEMS).map((item) => html`<li><code>${visible(item, 300)}</code></li>`)}
      ${more > 0 ? html`<li class="muted">and ${counted(more, 'more', 'more')}, in the bundle</li>` : ''}
    </ul></div>
  </details>`;
}
