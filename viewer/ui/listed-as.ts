import { html, type TemplateResult } from 'lit';
import type { ListedRun } from '../../shared/evidence/index/format.ts';
import { runLink } from '../data/listed-run.ts';
import { visible } from './visible.ts';

/** Names a run whose own files cannot be believed, from its signed entry. */
export function listedAs(run: ListedRun): TemplateResult {
  const { task, model, outcome } = run.summary;
  return html`<p>
    The index lists this bundle as <a href=${runLink(run)}>a run of ${visible(task, 100)}</a> by ${visible(model, 100)}, with the
    outcome <b>${outcome}</b>.
  </p>`;
}
