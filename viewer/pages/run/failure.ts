import { html, type TemplateResult } from 'lit';
import { visible } from '../../ui/visible.ts';
import type { Focus } from './focus.ts';
import './pd-check-grid.ts';

/** The first step: what was asked for, and how each version of the code did on each check. */
export function renderFailure(focus: Focus): TemplateResult {
  return html`<div class="stack tight">
      <h3 class="muted small">The request</h3>
      <p class="prose written">${visible(focus.run.task.terms.request, 10_000)}</p>
    </div>
    <pd-check-grid .view=${focus}></pd-check-grid>`;
}
