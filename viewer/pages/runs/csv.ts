import { csvCell } from '../../../shared/escape.ts';
import type { ListedRun } from '../../../shared/evidence/index/format.ts';
import { selectedAttempt } from '../../data/listed-run.ts';

function toRecord({ summary, state, bundle }: ListedRun): Record<string, string | number | null> {
  const { id, campaign, task, title, contract, origin, model, approach, outcome, stop, tokens } = summary;
  const selected = selectedAttempt(summary);
  const isScored = outcome === 'passed' || outcome === 'failed';
  return {
    ...{ run: id, campaign, task, title, contract, origin, model, agent: summary.agent ?? null },
    ...{ approach, outcome, stop },
    attempts: summary.attempts.length,
    passed: isScored ? (selected?.passed ?? null) : null,
    total: selected?.total ?? null,
    input_tokens: tokens?.input ?? null,
    output_tokens: tokens?.output ?? null,
    estimated_usd: summary.usd,
    finished: summary.finishedAt,
    state,
    bundle,
  };
}

/** One line a run. What was not measured is left empty. */
export function toCsv(runs: ListedRun[]): string {
  const records = runs.map(toRecord);
  const lines = [Object.keys(records[0] ?? {}), ...records.map(Object.values)];
  return lines.map((cells) => `${cells.map(csvCell).join(',')}\r\n`).join('');
}
