import type { Command } from 'commander';
import { approachLabel } from '../../../../shared/present/labels.ts';
import { type CampaignStatus, statusOf } from '../../campaign/result.ts';
import { noCampaign } from '../../journal/campaigns.ts';
import { hasJournal, withJournal } from '../../journal/journal.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { print, printJson } from '../output.ts';
import { describeOutcomes, formatRuns, printCampaign } from '../print/campaign.ts';
import { formatTable } from '../print/table.ts';

const LATEST_RUNS = 20;

export function register(program: Command): void {
  program
    .command('status')
    .description("list this folder's campaigns and their runs")
    .argument('[campaign]', 'list every run of this campaign; the start of its id is enough')
    .option('--json', 'print campaigns and runs as JSON')
    .addHelpText('after', '\nExamples:\n  patchdesk status\n  patchdesk status 20261225-0612')
    .action((name: string | undefined, flags: { json?: boolean }) => (name ? showOne(name, flags) : showAll(flags)));
}

async function showOne(name: string, { json }: { json?: boolean }): Promise<void> {
  if (!hasJournal(workspaceAt())) throw noCampaign();
  const status = await withJournal(workspaceAt(), (journal) => statusOf(journal, name));
  if (json) printJson(status);
  else if (status.state === 'running') print(`${formatRuns(status.runs)}\n\nCampaign ${status.campaign} is running.`);
  else printCampaign(status, { all: true });
}

async function readAll(): Promise<CampaignStatus[]> {
  if (!hasJournal(workspaceAt())) return [];
  return withJournal(workspaceAt(), async (journal) => {
    const campaigns: CampaignStatus[] = [];
    for (const { id } of journal.campaigns.list()) campaigns.push(await statusOf(journal, id));
    return campaigns;
  });
}

async function showAll({ json }: { json?: boolean }): Promise<void> {
  const campaigns = await readAll();
  if (json) return printJson({ campaigns });
  const latest = campaigns.at(-1);
  if (!latest) return print(noCampaign().message);
  const rows = campaigns.map(({ campaign, state, origin, approach, runs }) => {
    const models = [...new Set(runs.map(({ model }) => model))];
    const model = models.length > 2 ? `${models.length} models` : models.join(', ');
    return [campaign, state, origin, model, approachLabel(approach), describeOutcomes(runs)];
  });
  print(formatTable([['campaign', 'state', 'origin', 'model', 'approach', 'runs'], ...rows]));
  print(`\nThe latest campaign's runs:\n${formatRuns(latest.runs.slice(0, LATEST_RUNS))}`);
  if (latest.runs.length > LATEST_RUNS) print(`patchdesk status ${latest.campaign} lists all ${latest.runs.length}.`);
}
