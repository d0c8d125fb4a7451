import { html, type TemplateResult } from 'lit';
import { link } from '../data/route.ts';
import type { EvidenceStore } from '../data/store.ts';
import { empty, loading } from './states.ts';

/** What a page shows in place of its runs while there are none: still loading, unreadable, or not published. */
export function noRuns({ index, hasIndex }: EvidenceStore): TemplateResult {
  if (!index.done) return loading('Reading the index');
  if (hasIndex && index.problems.length > 0) return empty('No runs can be shown', 'The notice above says why.');
  return empty(
    'No runs are published here',
    html`<code>patchdesk publish</code> puts finished runs in the evidence folder. To read a bundle that you
      already have, <a href=${link('verify')}>drop it on the Verify page</a>.`,
  );
}
