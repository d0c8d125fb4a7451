import { type Command, Option } from 'commander';
import { Rejection } from '../../../../shared/derive/rejection.ts';
import type { Outcome } from '../../../../shared/formats/result.ts';
import type { Task } from '../../../../shared/formats/task.ts';
import { checkedToMarkdown } from '../../../../shared/present/export/markdown.ts';
import { listTests } from '../../../../shared/present/suite.ts';
import { readPatch, readSource } from '../../checking/candidate.ts';
import { checkCandidate } from '../../checking/check.ts';
import { type CheckReport, toUnchecked, unlessSandboxFails } from '../../checking/report.ts';
import type { GateOptions } from '../../gate/options.ts';
import { withSandbox } from '../../sandbox/open.ts';
import { Exit, InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import { resolveTask } from '../../tasks/resolve.ts';
import { warnIfStale } from '../../tasks/stale.ts';
import type { SuiteCheckOptions } from '../check-suite.ts';
import { addRunFlags, addVerdictFlags } from '../flags/gate.ts';
import { addSuiteFlags, assertNoneOf, SUITE_FLAGS, toSuiteFlags } from '../flags/suite.ts';
import { note, print, printJson, toPrintable, writeSummary } from '../output.ts';
import { toCheckJson, toCheckText } from '../print/check.ts';
import { toJunit, toSuiteJunit } from '../print/junit.ts';

interface CheckOptions extends SuiteCheckOptions, Partial<Omit<GateOptions, 'author'>> {
  save?: boolean;
  author: string;
  junit?: string;
  markdown?: string;
  json?: boolean;
}

interface Checked {
  task: Task;
  report: CheckReport;
}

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
  const outcome = await (name === undefined
    ? checkBase(options, command)
    : write(await checkTask(name, options, command), options));
  process.exitCode = EXITS[outcome] ?? Exit.inconclusive;
}

async function checkBase(options: CheckOptions, command: Command): Promise<Outcome> {
  const { base } = options;
  if (base === undefined) throw new InputError('Name a task, or gate this repository with --base REF.');
  return (await import('../check-change.ts')).checkChange({ ...toSuiteFlags(options, command), base });
}

async function write(checked: Checked, options: CheckOptions): Promise<Outcome> {
  const suite = checked.task.terms.suite && (await import('../print/suite.ts'));
  const toXml = ({ task, report }: Checked): string =>
    suite
      ? toSuiteJunit(task.id, listTests(task, report.start, report.execution), report, report.exchange?.detail)
      : toJunit(task, report);
  const toMarkdown = ({ task, report }: Checked): string => checkedToMarkdown(task, report.start, report);
  if (options.junit) writeSummary(options.junit, checked, toXml);
  if (options.markdown) writeSummary(options.markdown, checked, toMarkdown);
  const { task, report } = toPrintable(checked);
  if (options.json) printJson((suite?.toSuiteJson ?? toCheckJson)(task, report));
  else print((suite?.toSuiteText ?? toCheckText)(task, report));
  return checked.report.outcome;
}

async function checkTask(name: string, options: CheckOptions, command: Command): Promise<Checked> {
  if (options.base !== undefined) throw new InputError('--base gates the current repository, and takes no task.');
  assertNoneOf(GATE_FLAGS, command, '--base, in place of a task');
  const loaded = await resolveTask(name);
  const { task } = loaded;
  const startedAt = new Date().toISOString();
  if (task.terms.suite) {
    const report = await (await import('../check-suite.ts')).checkSuiteTask(loaded, options);
    return { task, report: await keep(loaded, report, startedAt, options) };
  }
  const source = options.source === undefined ? {} : readSource(task.terms, options.source);
  const files = options.patch === undefined ? source : await readPatch(task.terms, options.patch);
  await warnIfStale(loaded, files instanceof Rejection ? {} : files);
  if (files instanceof Rejection) return { task, report: refuse(files, options) };
  const report = await unlessSandboxFails(withSandbox(options, (sandbox) => checkCandidate(loaded, files, sandbox)));
  return { task, report: await keep(loaded, report, startedAt, options) };
}

function refuse({ reason, message }: Rejection, { save }: CheckOptions): CheckReport {
  if (save) note('Nothing is saved: this diff cannot be read as a proposal.');
  return toUnchecked('rejected', reason, message);
}

/** Files that are rejected count against their author. A suite's patch that does not apply is no answer to the task. */
async function keep(
  loaded: LoadedTask,
  report: CheckReport,
  startedAt: string,
  options: CheckOptions,
): Promise<CheckReport> {
  if (!options.save) return report;
  if (!report.execution && (report.outcome !== 'rejected' || loaded.task.terms.suite)) {
    note('Nothing is saved, as no check ran.');
    return report;
  }
  const { saveCheck } = await import('../../campaign/save-check.ts');
  return { ...report, run: await saveCheck(workspaceAt(), loaded, report, options.author, startedAt) };
}
