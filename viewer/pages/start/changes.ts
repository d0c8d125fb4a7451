import { html, type TemplateResult } from 'lit';
import { byFinish } from '../../../shared/evidence/index/format.ts';
import { link } from '../../data/route.ts';
import type { EvidenceStore } from '../../data/store.ts';
import { changeTable } from '../../ui/change-table.ts';
import { counted } from '../../ui/format.ts';

const MOST_SHOWN = 3;

export function renderNewestChanges({ changes, damaged }: EvidenceStore): TemplateResult {
  const newest = changes.toSorted(byFinish).slice(-MOST_SHOWN).reverse();
  return html`<section class="stack" aria-labelledby="changes">
    <div class="stack tight">
      <h2 id="changes">Gated changes</h2>
      <p class="muted">
        A repository’s own tests say what a change fixed and broke. The signed index lists
        <a href=${link('changes')}>${counted(changes.length, 'change')}</a>.
      </p>
    </div>
    <div class="card">${changeTable(newest, { damaged })}</div>
  </section>`;
}
