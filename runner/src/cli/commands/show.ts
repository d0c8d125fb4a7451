import type { Command } from 'commander';
import { promptOf } from '../../../../shared/derive/request.ts';
import { preflight } from '../../checking/preflight.ts';
import { choosePrompt } from '../../metering/settings.ts';
import { type SandboxOptions, withSandbox } from '../../sandbox/open.ts';
import { resolveTask } from '../../tasks/resolve.ts';
import { addSandboxFlags } from '../flags/common.ts';
import { promptOption } from '../flags/model.ts';
import { print, printJson } from '../output.ts';

export function register(program: Command): void {
  const command = program
    .command('show')
    .description('print what a model would be sent for a task')
    .argument('<task>', "a shipped task's id, or a task folder")
    .addOption(promptOption())
    .option('--json', 'print the messages as JSON');
  addSandboxFlags(command).addHelpText('after', '\nExample:\n  patchdesk show cursor-pagination').action(show);
}

async function show(name: string, flags: SandboxOptions & { prompt?: string; json?: boolean }): Promise<void> {
  const prompt = choosePrompt(flags.prompt);
  const loaded = await resolveTask(name);
  const { id, contract, terms } = loaded.task;
  const needsStart = prompt > 1 && terms.examples.length > 0;
  const start = needsStart ? await withSandbox(flags, (sandbox) => preflight(loaded, sandbox, { cached: true })) : null;
  const messages = promptOf({ prompt }).messages(terms, start);
  if (flags.json) printJson({ task: id, contract, prompt, messages });
  else for (const { content } of messages) print(content);
}
