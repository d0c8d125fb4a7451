import { type Command, Option } from 'commander';
import { SANDBOX_CHOICES } from '../../sandbox/open.ts';
import { wholeNumber } from './parsers.ts';

/** Has no default of its own, since `workspaceAt` supplies it. */
export function evidenceOption(): Option {
  return new Option('--evidence <dir>', 'the evidence folder (default: evidence)');
}

const MOST_JOBS = 1024;

/** Adds the execution flags. The parsed options are `SandboxOptions`. */
export function addSandboxFlags(command: Command): Command {
  command
    .addOption(
      new Option('--sandbox <name>', 'where checks run; auto takes Docker if it and the image are at hand, else wasm')
        .choices(SANDBOX_CHOICES)
        .default('auto'),
    )
    .addOption(new Option('--image <name>', 'the image for tasks that name none').env('PATCHDESK_IMAGE'))
    .option('--jobs <n>', 'checks to run at once (default: one for each core, at most 8)', wholeNumber(1, MOST_JOBS))
    .option('--queue <url>', 'the Redis or Valkey server of --sandbox queue (env: PATCHDESK_QUEUE)');
  const hasAllowPaid = command.options.some((option) => option.long === '--allow-paid');
  return hasAllowPaid ? command : command.option('--allow-paid', 'permit a sandbox that costs money');
}
