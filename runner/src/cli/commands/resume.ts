import type { Command } from 'commander';
import { lendSandbox } from '../../campaign/conduct.ts';
import { exitStatusOf } from '../../campaign/result.ts';
import { type ResumeFlags, resumeCampaign } from '../../campaign/resume.ts';
import { noCampaign } from '../../journal/campaigns.ts';
import { hasJournal, withJournal } from '../../journal/journal.ts';
import { Exit } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { addSandboxFlags } from '../flags/common.ts';
import { addSpendingFlags } from '../flags/model.ts';
import { printCampaign } from '../print/campaign.ts';

type Flags = ResumeFlags & { evidence?: string; json?: boolean };

const EXAMPLES = `
A campaign goes on with its own model, sandbox, caps and consent to pay. A flag here replaces the stored setting.
A call that may have been served is never sent again; a refused one is.

Examples:
  patchdesk resume
  patchdesk resume 20261225-0612 --max-usd 2
  patchdesk resume --close`;

export function register(program: Command): void {
  const command = program
    .command('resume')
    .description('go on with a campaign that stopped early')
    .argument('[campaign]', "a campaign's id, or the start of it (default: the latest)")
    .option('--close', 'end it for good: make no call, and record its unfinished runs so that they can be published')
    .option('--base-url <url>', 'the corrected path, or new local port, of the same server')
    .option('--api-key-env <name>', 'the variable that holds the key')
    .option('--evidence <dir>', 'the evidence folder of this workspace (default: evidence)')
    .option('--json', 'print the whole campaign as JSON');
  addSandboxFlags(addSpendingFlags(command)).addHelpText('after', EXAMPLES).action(resume);
}

async function resume(name: string | undefined, all: Flags, command: Command): Promise<void> {
  const typed = Object.entries(all).filter(([flag]) => command.getOptionValueSource(flag) === 'cli');
  const flags: Flags = Object.fromEntries(typed);
  const workspace = workspaceAt(flags);
  if (!hasJournal(workspace)) throw noCampaign();
  const result = await withJournal(workspace, (journal) =>
    resumeCampaign({ workspace, journal }, name, flags, lendSandbox),
  );
  printCampaign(result, flags);
  process.exitCode = flags.close && result.finished ? Exit.good : exitStatusOf(result);
}
