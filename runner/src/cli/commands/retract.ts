import { type Command, InvalidArgumentError } from 'commander';
import { retract } from '../../publish/amend.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { evidenceOption } from '../flags/common.ts';
import { printAmendment } from '../print/evidence.ts';

const LONGEST_REASON = 1000;

export function register(program: Command): void {
  program
    .command('retract')
    .summary("take a run's files down and leave a signed note of it")
    .description(
      'Remove the bundle from the evidence folder, for good. Its outcome stays in the index and still counts.',
    )
    .argument('<run...>', 'the id of a run, gated change or bundle, or its beginning')
    .option('--reason <text>', 'why; it is published', toReason, 'The operator gave no reason.')
    .addOption(evidenceOption())
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nExample:\n  patchdesk retract 3f9a1c --reason "The reply quotes a customer."')
    .action(async (runs: string[], options: { reason: string; evidence?: string; json?: boolean }) => {
      printAmendment(await retract(workspaceAt(options), runs, options.reason), options.json);
    });
}

function toReason(text: string): string {
  if (text.trim() && text.length <= LONGEST_REASON) return text.trim();
  throw new InvalidArgumentError(`It must have from 1 to ${LONGEST_REASON} characters.`);
}
