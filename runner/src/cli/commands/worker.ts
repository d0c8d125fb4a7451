import { type Command, Option } from 'commander';
import { plural } from '../../../../shared/text.ts';
import { type SandboxOptions, withSandbox } from '../../sandbox/open.ts';
import { wholeNumber } from '../flags/common.ts';
import { print, printJson } from '../output.ts';

/** Time for the last output. After it the process ends, whatever timers the queue has left running. */
const EXIT_MS = 1000;

interface Options extends SandboxOptions {
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command('worker')
    .description('execute checks for another machine, until stopped')
    .option('--queue <url>', 'the Redis or Valkey server (default: PATCHDESK_QUEUE)')
    .addOption(new Option('--sandbox <name>', 'where checks run').choices(['auto', 'wasm', 'docker']).default('auto'))
    .addOption(new Option('--image <name>', 'the image for tasks that name none').env('PATCHDESK_IMAGE'))
    .option('--jobs <n>', 'checks to run at once (default: one for each core, at most 8)', wholeNumber(1, 1024))
    .option('--json', 'on stopping, print what was done as JSON')
    .addHelpText('after', '\nExample:\n  patchdesk worker --queue redis://queue.example:6379 --sandbox docker')
    .action(work);
}

async function work({ queue, json, ...options }: Options): Promise<void> {
  const { serverAt } = await import('../../sandbox/queue/server.ts');
  const server = serverAt(queue);
  const { serveQueue } = await import('../../sandbox/queue/worker.ts');
  const serving = withSandbox(options, (sandbox, stop) => serveQueue(server, sandbox, stop), { windsDown: true });
  const shift = await serving.finally(() => setTimeout(() => process.exit(), EXIT_MS).unref());
  if (json) printJson(shift);
  else print(`Stopped after ${plural(shift.checks, 'check')} in ${plural(shift.jobs, 'job')}.`);
}
