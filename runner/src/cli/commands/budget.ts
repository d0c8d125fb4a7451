import type { Command } from 'commander';
import { toPico } from '../../../../shared/derive/price.ts';
import { type BudgetOverview, readBudget } from '../../campaign/result.ts';
import { noCampaign } from '../../journal/campaigns.ts';
import { hasJournal, withJournal } from '../../journal/journal.ts';
import { InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { dollars } from '../flags/model.ts';
import { print, printJson } from '../output.ts';
import { formatTable } from '../print/table.ts';

interface Flags {
  ceiling?: string;
  billed?: string;
  campaign?: string;
  json?: boolean;
}

const HELP = `
reserved   the worst case of calls in flight, and of those whose usage never became known
estimated  reported usage at the campaign's price
billed     what you entered from the provider's invoice

The limits bind this program in this folder, not your account at the provider.

Examples:
  patchdesk budget --ceiling 20
  patchdesk budget --campaign 20261225-0612 --billed 0.41`;

export function register(program: Command): void {
  program
    .command('budget')
    .description('show, limit and reconcile spending')
    .option('--ceiling <usd>', 'the most that all campaigns in this folder may spend; none lifts it', (text) =>
      text === 'none' ? text : dollars(text),
    )
    .option('--billed <usd>', "record a campaign's amount from the provider's invoice", dollars)
    .option('--campaign <id>', 'the campaign of --billed (default: the latest)')
    .option('--json', 'print the budget as JSON')
    .addHelpText('after', HELP)
    .action(budget);
}

async function budget({ ceiling, billed, campaign, json }: Flags): Promise<void> {
  const workspace = workspaceAt();
  if (campaign !== undefined && billed === undefined) throw new InputError('--campaign needs --billed USD.');
  if (billed !== undefined && !hasJournal(workspace)) throw noCampaign();
  if (ceiling !== undefined || billed !== undefined) {
    await withJournal(workspace, (journal) =>
      journal.atomically(() => {
        if (ceiling !== undefined) journal.budget.setCeiling(ceiling === 'none' ? null : toPico(ceiling));
        if (billed === undefined) return;
        const { id, settings } = journal.campaigns.find(campaign);
        if (!settings.calling) throw new InputError(`Campaign ${id} called no model. Name another with --campaign.`);
        journal.budget.setBilled(id, toPico(billed));
      }),
    );
  }
  const overview = await readBudget(workspace);
  if (json) printJson(overview);
  else printBudget(overview);
}

function printBudget(total: BudgetOverview): void {
  const usd = (amount: string | null): string => (amount === null ? '-' : `$${amount}`);
  const rows = total.campaigns.map((each) => {
    const unpriced = each.paid ? 'unknown' : 'free';
    const amounts = [each.reservedUsd, each.estimatedUsd].map((amount) => (each.priced ? usd(amount) : unpriced));
    return [each.campaign, each.model, each.calls, each.tokens, ...amounts, usd(each.billedUsd), usd(each.caps.usd)];
  });
  const sums = [total.reservedUsd, total.estimatedUsd, total.billedUsd].map(usd);
  const heading = ['campaign', 'model', 'calls', 'tokens', 'reserved', 'estimated', 'billed', 'cap'];
  print(formatTable([heading, ...rows, ['all', '', total.calls, total.tokens, ...sums, '']]));
  const ceiling = `$${total.countedUsd} counts against this folder's ceiling of $${total.ceilingUsd}.`;
  print(`\n${total.ceilingUsd === null ? 'This folder has no ceiling. Set one with --ceiling USD.' : ceiling}`);
}
