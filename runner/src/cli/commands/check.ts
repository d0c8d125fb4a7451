import { type Command, Option } from 'commander';
import type { Outcome } from '../../../../shared/formats/result.ts';
import { Exit, InputError } from '../../system/errors.ts';
import type { CheckOptions } from '../check-task.ts';
import { addRunFlags, addVerdictFlags } from '../flags/gate.ts';
import { addSuiteFlags, assertNoneOf, SUITE_FLAGS, toSuiteFlags } from '../flags/suite.ts';

const GATE_FLAGS = [
  ...SUITE_FLAGS,
  'head',
  'repo',
  'open',
  'only',
  'acceptTestChanges',
  'acceptTest',
  'allowFailing',
  'assumeInstalled',
  'requireFix',
  'requireTested',
];

const EXAMPLES = `
Examples:
  patchdesk check --base main                  gate the working tree by the project's own tests
  patchdesk check --base HEAD~1 --sandbox host the same without Docker, and without isolation
  git diff | patchdesk check my-task --patch - --junit checks.xml`;

const EXITS: Partial<Record<Outcome, number>> = { passed: Exit.good, failed: Exit.finding, rejected: Exit.finding };

export function register(program: Command): void {
  const command = program
    .command('check')
    .description("check a file, folder or diff against a task, or gate a repository's commits by its own tests")
    .argument('[task]', "a shipped task's id or a task folder; with no patch, its starting code is checked")
    .addOption(
      new Option(
        '--source <path>',
        "a repaired file, a folder laid over start/, or a suite task's work tree",
      ).conflicts('patch'),
    )
    .option('--patch <file>', 'the output of git diff or diff -u; - reads standard input')
    .option('--junit <file>', 'also write the checks as JUnit XML')
    .option('--markdown <file>', 'also write a summary for a pull request')
    .option('--save', 'keep the result, to export or publish')
    .option('--author <name>', 'with --save: who or what wrote the patch', 'unknown author')
    .option('--json', 'print one JSON value');
  addRunFlags(command)
    .optionsGroup('The gate, in place of a task:')
    .addOption(
      new Option('--base <ref>', 'gate the changes since the merge base with this commit').conflicts([
        'patch',
        'source',
      ]),
    )
    .option('--head <ref>', 'the commit to gate (default: the working tree, uncommitted changes included)')
    .option('--repo <path>', 'the clone to gate (default: the current folder)')
    .option('--open', 'then show the change in a browser, until Ctrl-C; nothing is published');
  addSuiteFlags(addVerdictFlags(command)).addHelpText('after', EXAMPLES).action(check);
}

async function check(name: string | undefined, options: CheckOptions, command: Command): Promise<void> {
  const outcome = await (name === undefined ? checkBase(options, command) : checkNamed(name, options, command));
  process.exitCode = EXITS[outcome] ?? Exit.inconclusive;
}

async function checkBase(options: CheckOptions, command: Command): Promise<Outcome> {
  const { base } = options;
  if (base === undefined) throw new InputError('Name a task, or gate this repository with --base REF.');
  return (await import('../check-change.ts')).checkChange({ ...toSuiteFlags(options, command), base });
}

async function checkNamed(name: string, options: CheckOptions, command: Command): Promise<Outcome> {
  if (options.base !== undefined) throw new InputError('--base gates the current repository, and takes no task.');
  assertNoneOf(GATE_FLAGS, command, '--base, in place of a task');
  return (await import('../check-task.ts')).checkTask(name, options);
}
