import type { Command } from 'commander';
import { firstMessages, PROMPT_VERSION } from '../../../../shared/derive/prompt-1/prompt.ts';
import { resolveTask } from '../../tasks/resolve.ts';
import { print, printJson } from '../output.ts';

export function register(program: Command): void {
  program
    .command('show')
    .description('print what a model would be sent for a task')
    .argument('<task>', "a shipped task's id, or a task folder")
    .option('--json', 'print the messages as JSON')
    .addHelpText('after', '\nExample:\n  patchdesk show cursor-pagination')
    .action(show);
}

async function show(name: string, flags: { json?: boolean }): Promise<void> {
  const { id, contract, terms } = (await resolveTask(name)).task;
  const messages = firstMessages(terms);
  if (flags.json) printJson({ task: id, contract, prompt: PROMPT_VERSION, messages });
  else for (const { content } of messages) print(content);
}
