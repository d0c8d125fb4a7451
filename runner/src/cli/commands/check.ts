import { type Command, Option } from 'commander';
import { Rejection } from '../../../../shared/derive/reader-1/rejection.ts';
import type { Files } from '../../../../shared/formats/common.ts';
import type { Outcome } from '../../../../shared/formats/result.ts';
import { checkedToMarkdown } from '../../../../shared/present/export/markdown.ts';
import { readPatch, readSource } from '../../checking/candidate.ts';
import { type CheckReport, checkCandidate, toUnchecked } from '../../checking/check.ts';
import { type SandboxOptions, withSandbox } from '../../sandbox/open.ts';
import { SandboxError } from '../../sandbox/sandbox.ts';
import { writeAtomically } from '../../system/atomic.ts';
import { Exit } from '../../system/errors.ts';
import type { LoadedTask } from '../../tasks/load.ts';
import { resolveTask } from '../../tasks/resolve.ts';
import { addSandboxFlags } from '../flags/common.ts';
import { note, print, printJson } from '../output.ts';
import { toCheckJson, toCheckText } from '../print/check.ts';
import { toJunit } from '../print/junit.ts';

interface CheckOptions extends SandboxOptions {
  source?: string;
  patch?: string;
  junit?: string;
  markdown?: string;
  save?: boolean;
  author: string;
  json?: boolean;
}

const EXITS: Partial<Record<Outcome, number>> = { passed: Exit.good, failed: Exit.finding, rejected: Exit.finding };

export function register(program: Command): void {
  const command = program
    .command('check')
    .description('check a file, folder or diff against a task; with none, the starting code')
    .argument('<task>', "a shipped task's id or a task folder")
    .addOption(new Option('--source <path>', 'a repaired file, or a folder laid over start/').conflicts('patch'))
    .option('--patch <file>', 'the output of git diff or diff -u; - reads standard input')
    .option('--junit <file>', 'also write the checks as JUnit XML')
    .option('--markdown <file>', 'also write a summary for a pull request')
    .option('--save', 'keep the result as a run, to export or publish')
    .option('--author <name>', 'with --save: who or what wrote the patch', 'unknown author')
    .option('--json', 'print one JSON value');
  addSandboxFlags(command, { host: true })
    .addHelpText('after', '\nExample:\n  git diff | patchdesk check my-task --patch - --junit checks.xml')
    .action(check);
}

async function check(name: string, options: CheckOptions): Promise<void> {
  const loaded = await resolveTask(name);
  const { task } = loaded;
  const source = options.source === undefined ? {} : readSource(task.terms, options.source);
  const files = options.patch === undefined ? source : await readPatch(task.terms, options.patch);
  const report = await (files instanceof Rejection ? refuse(files, options) : checkFiles(loaded, files, options));
  if (options.junit) writeAtomically(options.junit, toJunit(task, report));
  if (options.markdown) writeAtomically(options.markdown, checkedToMarkdown(task, report.start, report));
  if (options.json) printJson(toCheckJson(task, report));
  else print(toCheckText(task, report));
  process.exitCode = EXITS[report.outcome] ?? Exit.inconclusive;
}

function refuse({ reason, message }: Rejection, { save }: CheckOptions): CheckReport {
  if (save) note('Nothing is saved: this diff cannot be read as a proposal.');
  return toUnchecked('rejected', reason, message);
}

async function checkFiles(loaded: LoadedTask, files: Files, options: CheckOptions): Promise<CheckReport> {
  try {
    return await withSandbox(options, async (sandbox) =>
      options.save
        ? (await import('../../campaign/answers.ts')).checkAndSave(loaded, files, sandbox, options)
        : checkCandidate(loaded, files, sandbox),
    );
  } catch (error) {
    if (error instanceof SandboxError) return toUnchecked('error', error.reason, error.message);
    throw error;
  }
}
