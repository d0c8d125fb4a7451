import { html, type TemplateResult } from 'lit';
import type { AbsentRun } from '../../shared/evidence/index/ledger.ts';
import type { EvidenceStore } from '../data/store.ts';
import { counted } from './format.ts';
import { notice } from './states.ts';
import { visible } from './visible.ts';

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
