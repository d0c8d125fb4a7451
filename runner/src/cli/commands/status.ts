import type { Command } from 'commander';
import type { RunState } from '../../../../shared/evidence/index/format.ts';
import type { ChangeSummary } from '../../../../shared/formats/change.ts';
import { type RunSummary, SAVED_CHECKS } from '../../../../shared/formats/run.ts';
import { approachLabel } from '../../../../shared/present/labels.ts';
import { type CampaignStatus, statusOf } from '../../campaign/result.ts';
import { noCampaign } from '../../journal/campaigns.ts';
import { hasJournal, withJournal } from '../../journal/journal.ts';
import { openCatalog } from '../../publish/catalog.ts';
import { openOutbox } from '../../publish/outbox.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { print, printJson } from '../output.ts';
import { describeOutcomes, formatRuns, printCampaign } from '../print/campaign.ts';
import { formatTable } from '../print/table.ts';

const LATEST_RUNS = 20;

export function register(program: Command): void {
  program
    .command('status')
    .description("list this folder's campaigns and their runs, its saved checks and its gated changes")
    .argument('[campaign]', 'list every run of this campaign; the start of its id is enough')
    .option('--json', 'print them as JSON')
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
  const { checks, changes } = await readSaved();
  if (json) return printJson({ campaigns, checks, changes });
  const sections = [
    formatCampaigns(campaigns),
    formatLatest(
      ['saved check', 'state', 'outcome', 'author', 'task'],
      checks.map(({ id, state, outcome, model, task }) => [id, state, outcome, model, task]),
    ),
    formatLatest(
      ['gated change', 'state', 'outcome', 'author', 'title'],
      changes.map(({ id, state, outcome, author, title }) => [id, state, outcome, author, title]),
    ),
  ];
  print(sections.filter(Boolean).join('\n\n') || noCampaign().message);
}

type Saved<Summary> = Summary & { state: RunState };

/** What `check --save` kept in this folder. It has no journal. */
async function readSaved(): Promise<{ checks: Saved<RunSummary>[]; changes: Saved<ChangeSummary>[] }> {
  const workspace = workspaceAt();
  const outbox = openOutbox(workspace);
  const saves = new Set(outbox.plans.all().flatMap(({ plan }) => (plan.group === SAVED_CHECKS ? plan.id : [])));
  if (saves.size + outbox.changes.names().length === 0) return { checks: [], changes: [] };
  const { runs, changes } = await openCatalog(workspace);
  return {
    checks: runs.flatMap(({ summary, state }) => (saves.has(summary.campaign) ? { ...summary, state } : [])),
    changes: changes.flatMap(({ summary, state }) => (outbox.has(summary.id) ? { ...summary, state } : [])),
  };
}

function formatLatest(heading: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const older = rows.length > LATEST_RUNS ? `\npatchdesk status --json lists all ${rows.length}.` : '';
  return formatTable([heading, ...rows.slice(-LATEST_RUNS)]) + older;
}

function formatCampaigns(campaigns: CampaignStatus[]): string {
  const latest = campaigns.at(-1);
  if (!latest) return '';
  const rows = campaigns.map(({ campaign, state, origin, approach, runs }) => {
    const models = [...new Set(runs.map(({ model }) => model))];
    const model = models.length > 2 ? `${models.length} models` : models.join(', ');
    return [campaign, state, origin, model, approachLabel(approach), describeOutcomes(runs)];
  });
  const table = formatTable([['campaign', 'state', 'origin', 'model', 'approach', 'runs'], ...rows]);
  const { campaign, runs } = latest;
  const more = runs.length > LATEST_RUNS ? `\npatchdesk status ${campaign} lists all ${runs.length}.` : '';
  return `${table}\n\nThe latest campaign's runs:\n${formatRuns(runs.slice(0, LATEST_RUNS))}${more}`;
}
