import type { Runtime } from '../../shared/formats/observation.ts';
import type { Outcome } from '../../shared/formats/result.ts';
import type { Origin } from '../../shared/formats/run.ts';

export const OUTCOME_MEANINGS: Record<Outcome, string> = {
  passed: 'Every check was observed, and passed.',
  failed: 'Every check was observed, and at least one failed.',
  rejected: 'The reply held no usable proposal, so nothing ran.',
  truncated: 'The reply reached its token allowance, so nothing was read from it and nothing ran.',
  clarify: 'The model asked a question and proposed no patch.',
  inconclusive: 'At least one check could not be observed. That is a fault of the instrument, not of the patch.',
  uncertain:
    'The request may have been served, but no readable reply arrived. It is charged in full and never sent again.',
  refused: 'The provider or the budget declined before any work was done.',
  'not-run': 'The run was planned, and its campaign stopped first.',
  error: 'The sandbox or the runner failed before the checks could finish. That says nothing of the patch.',
};

/** An agent's proposal is what it left in its copy of the project, and no reply. */
export function meaningOf(outcome: Outcome, isAgent: boolean): string {
  return isAgent && outcome === 'rejected'
    ? 'The agent left nothing that could be checked.'
    : OUTCOME_MEANINGS[outcome];
}

export const ORIGIN_MEANINGS: Record<Origin, string> = {
  live: 'A model was asked during this run. Its exact requests and replies are in the record.',
  replay: 'Replies from an earlier run were checked again. No model was asked.',
  imported: 'It came from a file. The record cannot show who wrote it.',
  reference:
    'The patch is a baseline that comes with the task. No model was asked, and it counts in no model’s figures.',
  scripted:
    'The replies were written in advance to show an outcome. No model was asked, and it counts in no model’s figures.',
};

export function runtimeWords({ sandbox, python, engine, image }: Runtime): string {
  return `${sandbox} (${[python && `Python ${python}`, engine, image].filter(Boolean).join(', ')})`;
}
