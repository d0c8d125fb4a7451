import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { type CreateOptions, createTask } from '../../authoring/create.ts';
import { recordTask } from '../../authoring/record.ts';
import { tryTask } from '../../authoring/trial.ts';
import { knownKeys } from '../../metering/keys.ts';
import { Scanner } from '../../publish/sanitize/scanner.ts';
import { type SandboxOrHostOptions, withSandbox } from '../../sandbox/open.ts';
import type { SuiteFlags } from '../../suites/settings.ts';
import { assertVacant } from '../../system/atomic.ts';
import { Exit, InputError } from '../../system/errors.ts';
import { loadTask } from '../../tasks/load.ts';
import { warnIfStale } from '../../tasks/stale.ts';
import { addSandboxFlags, collect } from '../flags/common.ts';
import { addSuiteFlags, assertNoneOf, SUITE_FLAGS, toSuiteFlags } from '../flags/suite.ts';
import { print, printJson } from '../output.ts';
import { describeCreated, describeRecording } from '../print/init.ts';

type InitOptions = Partial<CreateOptions> &
  SandboxOrHostOptions &
  SuiteFlags & { commit?: string; tests?: string; allowSecrets?: boolean; json?: boolean };

const FOR_NEW_TASKS = ['function', 'editable', 'root', 'call', 'har'] as const;

const NO_TEST_FILES =
  '--tests is gone, because a patch could pass the converted checks and still fail the tests. To run your tests as ' +
  'they are, make a task out of a fix with `patchdesk init DIR --commit REF`, or gate a change with ' +
  '`patchdesk check --base REF`.';

const EXAMPLES = `
Examples:
  patchdesk init my-task --commit HEAD~3
  patchdesk init my-task --from client.py --function list_orders
  patchdesk init my-task --from client.py --har orders.har --call "list_orders()" --reference old.py --record
  patchdesk init my-task --record`;

export function register(program: Command): void {
  const command = program
    .command('init')
    .description('make a task out of a commit, or out of your own code and its doctests')
    .argument('<dir>', 'the new task folder; with --record alone, an existing one')
    .addOption(
      new Option(
        '--commit <ref>',
        'a fix in this repository: its tests are hidden, and its code is the reference',
      ).conflicts(['from', 'record', 'reference', ...FOR_NEW_TASKS]),
    )
    .option('--from <path>', 'a Python file, taken with the local modules that it imports, or a folder')
    .option('--function <name>', 'the top-level function to repair')
    .addOption(new Option('--tests <file>').hideHelp())
    .option('--editable <path>', 'a file that a repair may change (repeatable)', collect)
    .option('--root <dir>', 'the folder that paths are relative to (default: the top of the git work tree)')
    .option('--call <expression>', 'add a check of this call, for --record to complete (repeatable)', collect)
    .option('--har <file>', 'recorded HTTP traffic for that call; credentials are removed')
    .option('--har-only <text>', 'take only the requests whose URL contains this')
    .option('--reference <path>', 'a working version, as a file or a folder')
    .option('--record', 'fill in missing expected values from the reference')
    .option('--allow-secrets', 'copy files even if they hold what looks like a real key')
    .option('--json', 'print one JSON value');
  addSandboxFlags(addSuiteFlags(command), { host: true }).addHelpText('after', EXAMPLES).action(init);
}

async function init(folder: string, options: InitOptions, command: Command): Promise<void> {
  const { from, commit } = options;
  if (options.tests !== undefined) throw new InputError(NO_TEST_FILES);
  if (commit !== undefined) return fromCommit(folder, commit, toSuiteFlags(options, command));
  assertNoneOf(SUITE_FLAGS, command, '--commit');
  if (options.harOnly !== undefined && options.har === undefined) throw new InputError('--har-only needs --har FILE.');
  if (from === undefined) return completeTask(folder, options);
  if (options.record && options.reference === undefined) {
    throw new InputError('--record needs working code to record from. Name it with --reference PATH.');
  }
  if (existsSync(join(folder, 'task.toml'))) {
    throw new InputError(`${folder} already holds a task. Name a new folder, or leave out --from to --record in it.`);
  }
  assertVacant(folder);
  // An image from the environment is this machine's default, and no part of the task.
  const image = command.getOptionValueSource('image') === 'cli' ? options.image : undefined;
  const scanner = new Scanner(knownKeys()).forCredentials();
  const findSecret = options.allowSecrets ? undefined : scanner.findCertain.bind(scanner);
  const { created, trial } = await withSandbox(options, async (sandbox) => ({
    created: await createTask(folder, { ...options, from, image, findSecret }, sandbox),
    trial: await tryTask(folder, sandbox),
  }));
  if (options.json) printJson({ folder, ...created, trial });
  else print(describeCreated(folder, created, trial));
  if (created.unrecorded.length > 0) process.exitCode = Exit.finding;
}

async function fromCommit(folder: string, ref: string, options: InitOptions): Promise<void> {
  const { createFromCommit } = await import('../../authoring/from-commit.ts');
  assertVacant(folder);
  const created = await createFromCommit(folder, ref, process.cwd(), options);
  const { checkSuiteTask } = await import('../check-suite.ts');
  const loaded = await loadTask(folder);
  const { task } = loaded;
  const report = await checkSuiteTask(loaded, { ...options, image: options.image ?? process.env.PATCHDESK_IMAGE });
  const { describeFromCommit, toSuiteJson } = await import('../print/suite.ts');
  if (options.json) printJson({ folder, ...created, trial: toSuiteJson(task, report) });
  else print(describeFromCommit(folder, created, task, report));
  if (report.outcome !== 'failed') process.exitCode = report.outcome === 'passed' ? Exit.finding : Exit.inconclusive;
}

async function completeTask(folder: string, options: InitOptions): Promise<void> {
  if (!options.record) throw new InputError('Name your code with --from, or complete an existing task with --record.');
  const misplaced = FOR_NEW_TASKS.find((name) => options[name] !== undefined);
  if (misplaced) throw new InputError(`--${misplaced} is for a new task, and needs --from.`);
  const recording = await withSandbox(options, (sandbox) => recordTask(folder, options.reference, sandbox));
  if (recording.unrecorded.length === 0) await warnIfStale(await loadTask(folder));
  if (options.json) printJson({ folder, ...recording });
  else print(describeRecording(recording).join('\n') || 'Every check already has an expected value.');
  if (recording.unrecorded.length > 0) process.exitCode = Exit.finding;
}
