import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import type { VerifiedChange } from '../../data/open-record.ts';
import { RecordPage } from '../../ui/record/record-page.ts';
import { renderHeading } from './heading.ts';
import './pd-change-review.ts';

@customElement('pd-change-page')
export class PdChangePage extends RecordPage<VerifiedChange> {
  protected readonly kind = 'change';

  protected renderRecord(verified: VerifiedChange): TemplateResult {
    const { store, route } = this;
    document.title = `${verified.change.title} · patchdesk`;
    return html`<header class="stack change-heading">${renderHeading(store, verified)}</header>
      <pd-change-review .store=${store} .verified=${verified} .params=${route.params}></pd-change-review>`;
  }
}
