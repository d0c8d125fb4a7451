import { Outcome } from '../../../../shared/formats/result.ts';
import { isDecided } from '../../../../shared/judge/outcome.ts';
import { SUITE_WITNESS } from '../../../../shared/present/labels.ts';
import { describeRemoved } from '../../../../shared/present/removed.ts';
import { excerpt, plural } from '../../../../shared/text.ts';
import { type CampaignResult, describeAttempts, latestResults, unverified } from '../../campaign/result.ts';
import type { RunResult } from '../../journal/records.ts';
import { note, print, printJson, toPrintable } from '../output.ts';
import { formatTable } from './table.ts';

const MOST_ROWS = 60;
const MOST_DETAILS = 10;

export function describeOutcomes(runs: RunResult[]): string {
  const latest = latestResults(runs);
  const counts = Outcome.options.map((outcome) => [latest.filter((run) => run.outcome === outcome).length, outcome]);
  return counts.flatMap(([count, outcome]) => (count ? `${count} ${outcome}` : [])).join(', ');
}

export function formatRuns(runs: RunResult[]): string {
  const rows = runs.map((run) => [run.id, run.task, run.model, run.outcome, describeAttempts(run)]);
  return formatTable([['run', 'task', 'model', 'outcome', 'checks passed, by attempt'], ...rows]);
}

/** With `all`, every run has a row, however many there are. */
export function printCampaign(result: CampaignResult, { json, all }: { json?: boolean; all?: boolean }): void {
  if (json) printJson(toPrintable(result));
  else printText(toPrintable(result), all === true || result.runs.length <= MOST_ROWS);
  noteEnding(result);
}

/** One value for the campaigns of a command that named several models. */
export function printCampaignsJson(results: CampaignResult[]): void {
  const campaigns = toPrintable(results);
  printJson({
    finished: campaigns.every(({ finished }) => finished),
    runs: campaigns.flatMap(({ runs }) => runs),
    campaigns,
  });
  campaigns.forEach(noteEnding);
}

function noteEnding(result: CampaignResult): void {
  if (result.stopped && !result.closed) note(`Stopped early. ${result.stopped.message}`);
  note(nextStep(result));
}

function printText({ campaign, runs, used, stopped }: CampaignResult, hasRows: boolean): void {
  if (hasRows) print(`${formatRuns(runs)}\n`);
  const explained = latestResults(runs).filter(
    ({ detail, outcome }) =>
      detail && detail !== stopped?.message && outcome !== 'not-run' && (hasRows || !isDecided(outcome)),
  );
  for (const { task, detail = '' } of explained.slice(0, MOST_DETAILS)) print(`${task}: ${excerpt(detail, 600)}`);
  const removing = latestResults(runs).filter(({ removed }) => removed);
  for (const { id, task, removed = [] } of removing.slice(0, MOST_DETAILS))
    print(`${task}: run ${id} removes ${excerpt(describeRemoved(removed), 600)}.`);
  if (removing.length > MOST_DETAILS) print(`${removing.length} runs remove definitions; --json names them all.`);
  if (explained.length + removing.length > 0) print();
  print(`Campaign ${campaign}, ${plural(latestResults(runs).length, 'run')}: ${describeOutcomes(runs)}.`);
  if (runs.some(({ suite }) => suite)) print(`Results of suites are ${SUITE_WITNESS}.`);
  if (used) {
    const money = used.priced ? `, $${used.estimatedUsd} estimated, $${used.reservedUsd} still reserved` : '';
    print(`Used ${plural(used.calls, 'call')}, ${plural(used.tokens, 'token')}${money}.`);
  }
  if (!hasRows) print(`patchdesk status ${campaign} lists the runs.`);
}

function nextStep({ campaign, finished, closed, runs }: CampaignResult): string {
  if (!finished) {
    return `Go on with: patchdesk resume ${campaign}\nOr record what is left as it stands: patchdesk resume ${campaign} --close`;
  }
  const again = closed ? 0 : unverified(runs).length;
  if (again > 0)
    return `The sandbox left ${plural(again, 'run')} unverified. Check again with: patchdesk resume ${campaign}`;
  return 'See the runs with patchdesk serve --unpublished, take a patch with patchdesk export RUN, or patchdesk publish.';
}
