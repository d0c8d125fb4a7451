import { html, type TemplateResult } from 'lit';
import type { AbsentRun } from '../../shared/evidence/index/contents.ts';
import { link } from '../data/route.ts';
import type { EvidenceStore } from '../data/store.ts';
import { counted } from './format.ts';
import { empty, loading, notice } from './states.ts';
import { visible } from './visible.ts';

/** What a page shows in place of its records while there are none: still loading, unreadable, or not published. */
function noRecords({ index, hasIndex, isListed }: EvidenceStore, what: string, advice: unknown): TemplateResult {
  if (!isListed) return loading('Reading the index');
  if (hasIndex && index.problems.length > 0) return empty(`No ${what} can be shown`, 'The notice above says why.');
  return empty(
    `No ${what} are published here`,
    html`${advice} To read a bundle that you already have, <a href=${link('verify')}>drop it on the Verify page</a>.`,
  );
}

export function noRuns(store: EvidenceStore): TemplateResult {
  const { length } = store.changes;
  const changes = html`It holds <a href=${link('changes')}>${counted(length, 'gated change')}</a>.`;
  const advice = html`<code>patchdesk publish</code> puts finished runs in the evidence folder. ${length > 0 ? changes : ''}`;
  return noRecords(store, 'runs', advice);
}

export function noChanges(store: EvidenceStore): TemplateResult {
  const advice = html`<code>patchdesk check --base main --save</code> records one, and <code>patchdesk publish</code> puts it in the evidence folder.`;
  return noRecords(store, 'changes', advice);
}

const MOST_MODELS = 20;

function name(runs: AbsentRun[]): unknown {
  const tasksOf = (model: string) => runs.flatMap((run) => (run.model === model ? run.task : []));
  const models = [...new Set(runs.map(({ model }) => model))].slice(0, MOST_MODELS);
  return visible(models.map((model) => `${model} on ${tasksOf(model).join(', ')}`).join('; '), 400);
}

/** Runs that a campaign planned and the index has no result for. */
export function absentRuns({ index }: EvidenceStore): TemplateResult | string {
  const absent = index.isWhole ? index.absentRuns() : [];
  const missing = absent.filter(({ state }) => state === 'missing');
  const unfinished = absent.filter(({ state }) => state === 'unfinished');
  const dropped = html`A campaign’s signed plan lists them, and the index does not: ${name(missing)}.`;
  return html`${missing.length > 0 ? notice('bad', `${counted(missing.length, 'planned run is', 'planned runs are')} missing`, dropped) : ''}
    ${unfinished.length > 0 ? notice('plain', `${counted(unfinished.length, 'planned run')} had not finished`, name(unfinished), 'clock') : ''}`;
}
