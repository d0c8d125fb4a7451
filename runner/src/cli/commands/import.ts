import type { Command } from 'commander';
import { plural } from '../../../../shared/text.ts';
import { readHar } from '../../authoring/har/exchange.ts';
import { convertProblem, readProblems } from '../../authoring/humanevalfix.ts';
import type { ImportFlags } from '../../authoring/swebench/import.ts';
import { formatHttpSteps } from '../../authoring/toml.ts';
import { type SandboxOptions, withSandbox } from '../../sandbox/open.ts';
import { assertVacant, writeFolderAtomically } from '../../system/atomic.ts';
import { startProgress } from '../../system/events.ts';
import { addSandboxFlags, collect } from '../flags/common.ts';
import { note, print, printJson } from '../output.ts';

export function register(program: Command): void {
  const command = program.command('import').description('turn a public set into tasks, or a HAR file into an exchange');
  addSandboxFlags(
    command
      .command('humanevalfix')
      .description('turn HumanEvalFix into task folders, one check for each assert')
      .argument('<file>', 'the Python part of HumanEvalPack, as JSON Lines')
      .requiredOption('--out <dir>', 'a new folder for the tasks')
      .option('--json', 'print one JSON value'),
  )
    .addHelpText('after', '\nExample:\n  patchdesk import humanevalfix humanevalpack.jsonl --out humanevalfix')
    .action(importHumanEvalFix);
  command
    .command('swebench')
    .description("turn SWE-bench's instances into suite tasks; nothing is cloned or pulled")
    .argument('<file>', 'instances as JSON, JSON Lines or .parquet')
    .requiredOption('--out <dir>', 'a new folder for the tasks')
    .option('--repo <owner/name=path>', 'a local clone in place of the address; may be repeated', collect)
    .option('--image <name>', "an image in place of the benchmark's; OWNER/NAME=IMAGE for one repository", collect)
    .option('--json', 'print one JSON value')
    .addHelpText(
      'after',
      '\nExample:\n  patchdesk import swebench verified.parquet --out verified --repo sympy/sympy=../sympy',
    )
    .action(importSwebench);
  command
    .command('har')
    .description("print a HAR file's requests as http steps for a check, without their credentials")
    .argument('<file>', 'a HAR file, as a browser or proxy saves it')
    .option('--only <text>', 'only requests whose URL holds this text')
    .option('--json', 'print one JSON value')
    .addHelpText('after', '\nExample:\n  patchdesk import har orders.har --only /orders >> my-task/task.toml')
    .action(importHar);
}

async function importHumanEvalFix(
  path: string,
  options: SandboxOptions & { out: string; json?: boolean },
): Promise<void> {
  const problems = readProblems(path);
  assertVacant(options.out);
  const progress = startProgress('Importing', problems.length);
  const converted = await withSandbox(options, (sandbox) =>
    Promise.all(
      problems.map(async (problem) => {
        const task = await convertProblem(problem, sandbox);
        progress.advance();
        return { id: problem.id, ...task };
      }),
    ),
  ).finally(progress.finish);
  writeFolderAtomically(
    options.out,
    converted.flatMap(({ id, files }) =>
      Object.entries(files).map(([name, text]): [string, string] => [`${id}/${name}`, text]),
    ),
  );
  const tasks = converted.map(({ id, checks }) => ({ id, checks }));
  if (options.json) return printJson({ out: options.out, tasks });
  const checks = tasks.reduce((sum, task) => sum + task.checks, 0);
  print(`Wrote ${plural(tasks.length, 'task')} with ${plural(checks, 'check')} to ${options.out}.`);
}

async function importSwebench(path: string, options: ImportFlags & { json?: boolean }): Promise<void> {
  const { describeImport, importInstances } = await import('../../authoring/swebench/import.ts');
  const imported = await importInstances(path, options);
  if (options.json) printJson({ out: options.out, ...imported });
  else print(`Wrote ${plural(imported.tasks.length, 'task')} to ${options.out}.`);
  for (const line of describeImport(imported)) note(line);
}

function importHar(path: string, options: { only?: string; json?: boolean }): void {
  const { steps, redacted, notes } = readHar(path, options.only);
  for (const line of notes) note(line);
  note(
    `${plural(steps.length, 'request')}; ${plural(redacted, 'credential')} removed. Read the steps before you keep them.`,
  );
  if (options.json) printJson({ steps, redacted, notes });
  else print(formatHttpSteps(steps));
}
