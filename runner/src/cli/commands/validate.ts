import type { Command } from 'commander';
import { plural } from '../../../../shared/text.ts';
import { exitStatusOf, standingOf, totalsOf } from '../../authoring/validation/summary.ts';
import { type ExplainedValidation, toRecord, validateTasks } from '../../authoring/validation/validate.ts';
import { type SandboxOptions, withSandbox } from '../../sandbox/open.ts';
import { startProgress } from '../../system/events.ts';
import { workspaceAt } from '../../system/workspace.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import { resolveTasks } from '../../tasks/resolve.ts';
import { addSandboxFlags } from '../flags/common.ts';
import { note, print, printJson } from '../output.ts';
import { describeValidations } from '../print/validation.ts';

interface Options extends SandboxOptions {
  mutate: boolean;
  save?: boolean;
  json?: boolean;
}

const HELP = `
A task is valid when its reference passes twice alike, its starting code and every near miss fail, memorising the
public examples fails, and every requirement has a check. Mutants of the reference that no check catches are shown as
diffs; they do not make a task invalid.

Exit status: 0 every task is valid, 1 one is not, 2 bad input, 3 a check was not observed.

Examples:
  patchdesk validate ./my-task
  patchdesk validate ./my-tasks --no-mutate --sandbox docker --save`;

export function register(program: Command): void {
  const command = program
    .command('validate')
    .description("test a task's checks: do they accept a right repair and reject a nearly right one?")
    .argument('<task...>', "a shipped task's id, a task folder, or a folder of task folders")
    .option('--no-mutate', 'do not mutate the reference (much faster)')
    .option('--save', 'keep the result for `patchdesk publish`')
    .option('--json', 'print the result as JSON');
  addSandboxFlags(command, { host: true }).addHelpText('after', HELP).action(validate);
}

async function validate(names: string[], options: Options): Promise<void> {
  const tasks = await resolveTasks(names);
  const progress = startProgress('Validating', tasks.length);
  const validations = await withSandbox(options, (sandbox) =>
    validateTasks(tasks, sandbox, { mutate: options.mutate, onValidated: () => progress.advance() }),
  ).finally(() => progress.finish());
  if (options.save) await save(validations, tasks);
  if (options.json) {
    const described = validations.map((validation) => ({ ...validation, result: standingOf(validation) }));
    printJson({ tasks: described, totals: totalsOf(validations) });
  } else {
    print(describeValidations(validations));
  }
  process.exitCode = exitStatusOf(validations);
}

async function save(validations: ExplainedValidation[], tasks: LoadedTask[]): Promise<void> {
  const { openOutbox } = await import('../../publish/outbox.ts');
  const outbox = openOutbox(workspaceAt());
  const folders = new Map(tasks.map(({ task, folder }) => [task.id, folder]));
  for (const validation of validations) await outbox.addValidation(toRecord(validation), folders.get(validation.task));
  note(`Saved ${plural(validations.length, 'validation')}. \`patchdesk publish\` adds what is saved to the evidence.`);
}
