import { html, type TemplateResult } from 'lit';
import { customElement } from 'lit/decorators.js';
import { type Column, toColumns } from '../../data/columns.ts';
import type { VerifiedRun } from '../../data/open-record.ts';
import { RecordPage } from '../../ui/record/record-page.ts';
import { renderHeading } from './heading.ts';
import { toRunView } from './run-view.ts';
import './pd-steps.ts';
import './run.css';

@customElement('pd-run-page')
export class PdRunPage extends RecordPage<VerifiedRun> {
  protected readonly kind = 'run';
  private columns: { of: VerifiedRun; all: Column[] } | undefined;

  protected renderRecord(verified: VerifiedRun): TemplateResult {
    if (this.columns?.of !== verified) this.columns = { of: verified, all: toColumns(verified.run) };
    const view = toRunView(verified, this.columns.all, this.store, this.route.params);
    document.title = `${verified.run.task.terms.title} · patchdesk`;
    return html`${renderHeading(view)}<pd-steps .view=${view}></pd-steps>`;
  }
}
