import type { Command } from 'commander';
import { DEFAULT_QUEUE_LENGTH, DEFAULT_VISITOR_ALLOWANCE } from '../../server/live/flags.ts';
import { addSandboxFlags, wholeNumber } from './common.ts';
import { addModelFlags } from './model.ts';

export function addLiveFlags(command: Command): Command {
  command
    .optionsGroup('Live workspace:')
    .option('--live', 'let the viewer ask a model for repairs; needs --model')
    .option('--public', 'the same for visitors with no sign-in; needs --allowance and a sandbox other than wasm')
    .option('--task <task...>', 'the tasks to list (default: the shipped ones)')
    .option('--allowance <n>', 'runs that may be started in this folder, in all', wholeNumber(0))
    .option(
      '--visitor-allowance <n>',
      `runs for one address in 24 hours, with --public (default: ${DEFAULT_VISITOR_ALLOWANCE})`,
      wholeNumber(1),
    )
    .option('--queue-length <n>', `runs waiting or running (default: ${DEFAULT_QUEUE_LENGTH})`, wholeNumber(1, 10_000))
    .option('--public-url <url>', 'the address at which visitors reach it, with --public')
    .option('--behind-proxy', "take a visitor's address from the last entry of X-Forwarded-For, with --public");
  return addSandboxFlags(addModelFlags(command));
}
