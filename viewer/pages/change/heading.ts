import { html, type TemplateResult } from 'lit';
import type { Change } from '../../../shared/formats/change.ts';
import { explainChange } from '../../../shared/present/change/advice.ts';
import { headlineOf } from '../../../shared/present/change/headline.ts';
import type { VerifiedChange } from '../../data/open-record.ts';
import { link } from '../../data/route.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { changeAppearance, commitRange } from '../../ui/change-table.ts';
import { short } from '../../ui/format.ts';
import { moment } from '../../ui/measures.ts';
import '../../ui/pd-decisions.ts';
import '../../ui/pd-text.ts';
import { renderVerification } from '../../ui/record/verification.ts';
import { badge, status } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';

/** The top of a change: what it is, how the gate ended, and whether the record verifies. */
export function renderHeading(store: EvidenceStore, { change, bundle, report }: VerifiedChange): TemplateResult {
  const { title, repository, author, finishedAt } = change;
  // A bundle that was dropped on its own has no list to lead to.
  const params = store.opened.kind === 'index' ? { repository } : undefined;
  const name = html`<b>${visible(repository, 200)}</b>`;
  return html`<div class="stack tight">
      <h1>${visible(title, 300)}</h1>
      <p class="row byline">
        ${badge(['plain', 'tray'], 'Gated change')}
        ${params ? html`<a href=${link('changes', params)}>${name}</a>` : name}
        ${commitRange(change)}
        <span title="The record cannot show who wrote it.">By <b>${visible(author, 200)}</b></span>
        <span class="muted">${moment(finishedAt)}</span>
        <span class="muted">Bundle <code title=${bundle}>${short(bundle)}</code></span>
        <pd-decisions .bundle=${bundle}></pd-decisions>
      </p>
    </div>
    <div class="card divided">${renderVerdict(change)}${renderVerification(store, report)}</div>`;
}

function renderVerdict(change: Change): TemplateResult {
  const look = changeAppearance(change.findings);
  const [cause, ...log] = explainChange(change)?.split('\n') ?? [];
  return html`<div class="outcome padded stack tight ${look[0]}">
    <p class="row">${status(look, headlineOf(change))}</p>
    ${cause && html`<p>${visible(cause)}</p>`}
    ${log.length > 0 ? html`<details><summary>What the runner said</summary><pd-text class="block" name="log.txt" .text=${log.join('\n')}></pd-text></details>` : ''}
  </div>`;
}
