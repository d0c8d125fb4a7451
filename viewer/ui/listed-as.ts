import { html, type TemplateResult } from 'lit';
import type { Listed } from '../../shared/evidence/index/format.ts';
import { recordLink } from '../data/listed-run.ts';
import { visible } from './visible.ts';

/** Names a record whose own files cannot be believed, from its signed entry. */
export function listedAs(listed: Listed): TemplateResult {
  const [what, subject, author] =
    listed.kind === 'run'
      ? ['a run of', listed.summary.task, listed.summary.model]
      : ['a change to', listed.summary.repository, listed.summary.author];
  return html`<p>
    The index lists this bundle as <a href=${recordLink(listed)}>${what} ${visible(subject, 100)}</a> by ${visible(author, 100)}, with the
    outcome <b>${listed.summary.outcome}</b>.
  </p>`;
}
