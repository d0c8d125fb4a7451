import { basename, extname } from 'node:path';
import { type Command, Option } from 'commander';
import { byFinish, nameOf } from '../../../../shared/evidence/index/format.ts';
import type { Change } from '../../../../shared/formats/change.ts';
import type { Outcome } from '../../../../shared/formats/result.ts';
import type { Attempt, Run } from '../../../../shared/formats/run.ts';
import { changesBetween, selectAttempt } from '../../../../shared/judge/outcome.ts';
import { splitPatch } from '../../../../shared/judge/suite/patch.ts';
import { changeToMarkdown } from '../../../../shared/present/change/markdown.ts';
import { toAtif } from '../../../../shared/present/export/atif.ts';
import { toMarkdown } from '../../../../shared/present/export/markdown.ts';
import { toPatch } from '../../../../shared/present/export/patch.ts';
import { OUTCOME_LABELS } from '../../../../shared/present/labels.ts';
import { reasonLabel } from '../../../../shared/present/reasons.ts';
import { describeRemoved, removedBy } from '../../../../shared/present/removed.ts';
import {
  type Catalog,
  type CatalogChange,
  type CatalogRecord,
  type CatalogRun,
  openCatalog,
} from '../../publish/catalog.ts';
import { openOutbox } from '../../publish/outbox.ts';
import { Scanner } from '../../publish/sanitize/scanner.ts';
import { describeUntracked, untrackedOf } from '../../publish/uncommitted.ts';
import { writeAtomically } from '../../system/atomic.ts';
import { InputError } from '../../system/errors.ts';
import { gitText } from '../../system/git.ts';
import { isCredentialFile } from '../../system/secrets.ts';
import { type Workspace, workspaceAt } from '../../system/workspace.ts';
import { evidenceOption, wholeNumber } from '../flags/common.ts';
import { note, print, printJson, toSummary } from '../output.ts';

const FORMATS = ['patch', 'markdown', 'zip', 'atif'] as const;
type Format = (typeof FORMATS)[number];
const FORMAT_BY_ENDING: Record<string, Format> = { '.md': 'markdown', '.zip': 'zip' };

interface ExportOptions {
  format?: Format;
  out?: string;
  attempt?: number;
  withSecrets?: boolean;
  evidence?: string;
  json?: boolean;
}

interface Exportable {
  facts: { attempt: number; outcome: Outcome };
  patch(): Promise<string>;
  markdown(): string;
  atif(): string;
}

export function register(program: Command): void {
  program
    .command('export')
    .description("write the patch, summary or zip of a run or a gated change, or an agent's trajectory")
    .argument(
      '<run>',
      "the id of a run, change or bundle, or its start; or a task's or repository's name, for its latest",
    )
    .addOption(
      new Option('--format <name>', 'what to write (default: by the ending of --out, else patch)').choices(FORMATS),
    )
    .option('--out <file>', 'where to write it (default: standard output)')
    .option('--attempt <n>', 'the attempt to export (default: the selected one)', wholeNumber(1))
    .addOption(new Option('--with-secrets', 'write a patch even if it holds a key').conflicts('json'))
    .addOption(evidenceOption())
    .option('--json', 'print one JSON value')
    .addHelpText(
      'after',
      '\nExamples:\n  patchdesk export my-task | git apply\n  patchdesk export my-task --out run.zip\n  patchdesk export my-task --format atif',
    )
    .action(exportRun);
}

async function exportRun(name: string, options: ExportOptions): Promise<void> {
  const { out, format = FORMAT_BY_ENDING[extname(out ?? '').toLowerCase()] ?? 'patch' } = options;
  if (format === 'zip' && !out && (options.json || process.stdout.isTTY))
    throw new InputError('A zip needs --out FILE.');
  const workspace = workspaceAt(options);
  const catalog = await openCatalog(workspace);
  const listed = findRecord(catalog, name);
  const { facts: about, ...texts } = await (listed.kind === 'run'
    ? openRun(catalog, listed, options)
    : openChange(catalog, listed, options));
  const content = await (format === 'zip' ? catalog.zip(listed) : texts[format]());
  if (format === 'patch' && !options.withSecrets) assertNoSecret(String(content), listed);
  if (format !== 'markdown') await noteUntracked(workspace, listed);
  if (out) writeAtomically(out, content);
  const facts = { run: listed.summary.id, bundle: listed.bundle, ...about, format };
  if (options.json) printJson({ ...facts, ...(out ? { file: out } : { text: content }) });
  else if (out) print(`Wrote ${out}.`);
  else if (process.stdout.isTTY) print(String(content));
  else process.stdout.write(content);
}

/** A mark would spoil a patch, so it is written whole or not at all. */
function assertNoSecret(patch: string, listed: CatalogRecord): void {
  const settings = splitPatch(patch).flatMap(({ from, to = from, text }) => (to && isCredentialFile(to) ? text : []));
  const found = new Scanner().knowing(settings).forCredentials().findCertain(patch, 'its patch');
  if (found) throw new InputError(`${nameOf(listed)} has ${found}. To write it all the same, add --with-secrets.`);
}

async function noteUntracked(workspace: Workspace, { summary: { id } }: CatalogRecord): Promise<void> {
  const outbox = openOutbox(workspace);
  const untracked = outbox.has(id) && (await untrackedOf(outbox, outbox.shelfOf(id).read(id)));
  if (untracked && untracked.length > 0) note(`${id} is uncommitted work. ${describeUntracked(untracked)}`);
}

function findRecord(catalog: Catalog, name: string): CatalogRecord {
  const named = [
    ...catalog.runs.filter(({ summary }) => summary.task === name),
    ...catalog.changes.filter(({ summary }) => basename(summary.repository, '.git') === name),
  ];
  return named.sort(byFinish).at(-1) ?? catalog.find(name);
}

async function openRun(catalog: Catalog, listed: CatalogRun, options: ExportOptions): Promise<Exportable> {
  const run = await catalog.readRun(listed);
  const attempt = options.attempt ? run.attempts[options.attempt - 1] : selectAttempt(run.attempts);
  if (!attempt)
    throw new InputError(`Run ${run.id} has no attempt ${options.attempt}; its last is ${run.attempts.length}.`);
  return {
    facts: { attempt: attempt.number, outcome: attempt.outcome },
    patch: () => toCheckedPatch(run, attempt),
    markdown: () =>
      toSummary(run, (shown) =>
        toMarkdown(shown, { bundle: listed.bundle ?? undefined, attempt: shown.attempts[attempt.number - 1] }),
      ),
    atif: () => toAtifText(run, attempt),
  };
}

async function openChange(
  catalog: Catalog,
  listed: CatalogChange,
  { attempt = 1 }: ExportOptions,
): Promise<Exportable> {
  const change = await catalog.readChange(listed);
  if (attempt > 1) throw new InputError(`Change ${change.id} is one patch, and has no attempt ${attempt}.`);
  return {
    facts: { attempt, outcome: change.findings.outcome },
    patch: () => toChangePatch(change),
    markdown: () =>
      toSummary(change, (shown) =>
        changeToMarkdown(shown, [
          `Change: \`${change.id}\``,
          ...(listed.bundle ? [`Bundle: \`${listed.bundle}\``] : []),
        ]),
      ),
    atif() {
      throw new InputError(`Change ${change.id} has no trajectory: only a run with --agent has one.`);
    },
  };
}

function toAtifText(run: Run, attempt: Attempt): string {
  const trajectory = attempt.exchange?.trajectory;
  if (trajectory) return `${JSON.stringify(toAtif(run, attempt, trajectory), null, 2)}\n`;
  if (!run.policy.agent) throw new InputError(`Run ${run.id} has no trajectory: only a run with --agent has one.`);
  const why = attempt.exchange ? 'its agent was not started' : 'it is sealed';
  throw new InputError(`Attempt ${attempt.number} of run ${run.id} has no trajectory to export: ${why}.`);
}

async function toChangePatch({ id, diff, findings }: Change): Promise<string> {
  if (!diff.patch) throw new InputError(`Change ${id} has no patch: its head is the same as its base.`);
  note(`Change ${id}: ${OUTCOME_LABELS[findings.outcome]}.`);
  if (findings.regressed.length > 0) note(`Warning: it breaks tests that passed: ${findings.regressed.join(', ')}.`);
  await warnInSubfolder();
  return diff.patch;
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

/** The patch of a suite task or a change has git's own headers, which it needs for renames and binary files. */
async function warnInSubfolder(): Promise<void> {
  const toRoot = await gitText('.', ['rev-parse', '--show-cdup']).catch(() => '');
  if (toRoot)
    note(
      `Warning: its paths start at the repository's root, and in this folder git apply skips those outside it. Use: git -C ${toRoot} apply`,
    );
}
