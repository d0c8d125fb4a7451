import type { Command } from 'commander';
import { disclose } from '../../publish/amend.ts';
import { InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { evidenceOption } from '../flags/common.ts';
import { printAmendment } from '../print/evidence.ts';

export function register(program: Command): void {
  program
    .command('disclose')
    .summary('reveal what sealing withheld')
    .description("Add what sealing withheld, and sign an entry that says so. The bundle's id stays the same.")
    .argument('[run...]', 'the id of a run, change or bundle, or its beginning')
    .option('--all', 'every sealed run and change')
    .addOption(evidenceOption())
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nExample:\n  patchdesk disclose 3f9a1c')
    .action(async (runs: string[], options: { all?: boolean; evidence?: string; json?: boolean }) => {
      if (runs.length > 0 === Boolean(options.all))
        throw new InputError('Name the runs to disclose, or give --all alone.');
      printAmendment(await disclose(workspaceAt(options), options.all ? 'all' : runs), options.json);
    });
}
