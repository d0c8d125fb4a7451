import { extname } from 'node:path';
import { type Command, Option } from 'commander';
import type { Attempt, Run } from '../../../../shared/formats/run.ts';
import { changesBetween, selectAttempt } from '../../../../shared/judge/outcome.ts';
import { toMarkdown } from '../../../../shared/present/export/markdown.ts';
import { toPatch } from '../../../../shared/present/export/patch.ts';
import { OUTCOME_LABELS } from '../../../../shared/present/labels.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import { describeRemoved, removedBy } from '../../../../shared/present/removed.ts';
import { type Catalog, type CatalogRun, openCatalog } from '../../publish/catalog.ts';
import { writeAtomically } from '../../system/atomic.ts';
import { InputError } from '../../system/errors.ts';
import { gitText } from '../../system/git.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { evidenceOption, wholeNumber } from '../flags/common.ts';
import { note, print, printJson } from '../output.ts';

const FORMATS = ['patch', 'markdown', 'zip'] as const;
type Format = (typeof FORMATS)[number];
const FORMAT_BY_ENDING: Record<string, Format> = { '.md': 'markdown', '.zip': 'zip' };

interface ExportOptions {
  format?: Format;
  out?: string;
  attempt?: number;
  evidence?: string;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command('export')
    .description("write a run's patch, summary or zip, published or not")
    .argument('<run>', "a run's or bundle's id or its first characters; or a task's id, for its latest run")
    .addOption(
      new Option('--format <name>', 'what to write (default: by the ending of --out, else patch)').choices(FORMATS),
    )
    .option('--out <file>', 'where to write it (default: standard output)')
    .option('--attempt <n>', 'the attempt to export (default: the selected one)', wholeNumber(1))
    .addOption(evidenceOption())
    .option('--json', 'print one JSON value')
    .addHelpText(
      'after',
      '\nExamples:\n  patchdesk export my-task | git apply\n  patchdesk export my-task --out run.zip',
    )
    .action(exportRun);
}

async function exportRun(name: string, options: ExportOptions): Promise<void> {
  const { out, format = FORMAT_BY_ENDING[extname(out ?? '').toLowerCase()] ?? 'patch' } = options;
  if (format === 'zip' && !out && (options.json || process.stdout.isTTY))
    throw new InputError('A zip needs --out FILE.');
  const catalog = await openCatalog(workspaceAt(options));
  const listed = findRun(catalog, name);
  const run = await catalog.readRun(listed);
  const attempt = options.attempt ? run.attempts[options.attempt - 1] : selectAttempt(run.attempts);
  if (!attempt)
    throw new InputError(`Run ${run.id} has no attempt ${options.attempt}; its last is ${run.attempts.length}.`);
  const toContent = {
    patch: () => toCheckedPatch(run, attempt),
    markdown: () => toMarkdown(run, { bundle: listed.bundle ?? undefined, attempt }),
    zip: () => catalog.zip(listed),
  };
  const content = await toContent[format]();
  if (out) writeAtomically(out, content);
  const facts = { run: run.id, bundle: listed.bundle, attempt: attempt.number, outcome: attempt.outcome, format };
  if (options.json) printJson({ ...facts, ...(out ? { file: out } : { text: content }) });
  else if (out) print(`Wrote ${out}.`);
  else if (process.stdout.isTTY) print(String(content));
  else process.stdout.write(content);
}

function findRun(catalog: Catalog, name: string): CatalogRun {
  return catalog.runs.findLast(({ summary }) => summary.task === name) ?? catalog.findRun(name);
}

async function toCheckedPatch(run: Run, { number, outcome, reason, proposal, execution }: Attempt): Promise<string> {
  const patch = proposal?.change?.patch ?? toPatch(run.task, proposal?.files ?? {});
  const subject = `Attempt ${number} of run ${run.id}`;
  if (!patch)
    throw new InputError(
      `${subject} has no patch: ${proposal ? 'it left the code unchanged' : `${outcome}, ${reasonLabel(reason)}`}.`,
    );
  note(`${subject}: ${OUTCOME_LABELS[outcome]}.`);
  const { broke } = changesBetween(run.start, execution);
  if (broke.length > 0) note(`Warning: it breaks checks that passed: ${broke.join(', ')}.`);
  const removed = describeRemoved(removedBy(run.task.terms, proposal));
  if (removed) note(`Warning: it removes definitions: ${removed}.`);
  if (proposal?.change) await warnInSubfolder();
  return patch;
}

/** A suite task's patch has git's own headers, which it needs for renames and binary files. */
async function warnInSubfolder(): Promise<void> {
  const toRoot = await gitText('.', ['rev-parse', '--show-cdup']).catch(() => '');
  if (toRoot)
    note(
      `Warning: its paths start at the repository's root, and in this folder git apply skips those outside it. Use: git -C ${toRoot} apply`,
    );
}
