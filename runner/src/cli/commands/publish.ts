import type { Command } from 'commander';
import { increment } from '../../../../shared/evidence/index/contents.ts';
import type { Entry } from '../../../../shared/evidence/index/format.ts';
import type { EvidenceReport } from '../../../../shared/evidence/reports.ts';
import { plural } from '../../../../shared/text.ts';
import { type Publication, publish } from '../../publish/publish.ts';
import { acceptReceipts } from '../../publish/receipts.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { collect, evidenceOption } from '../flags/common.ts';
import { receiptsOption } from '../flags/receipts.ts';
import { note, print, printJson } from '../output.ts';
import { describeRecords, oneLine, printHeads } from '../print/evidence.ts';

interface Options {
  seal?: boolean;
  dryRun?: boolean;
  include?: string[];
  receipts?: string[];
  evidence?: string;
  json?: boolean;
}

const ENTRY_NAMES = {
  plan: 'campaign plan',
  validation: 'validation',
  probes: 'probe report',
  receipt: 'replay receipt',
  witness: 'signed receipt',
};

export function register(program: Command): void {
  program
    .command('publish')
    .summary('put every finished run in the evidence folder')
    .description(
      'Sign every finished run, failures included, and append it to the index of the evidence folder. Nothing leaves this machine, and it is safe to repeat.',
    )
    .option('--seal', 'withhold hidden checks and what tests printed, until patchdesk disclose')
    .option('--include <id>', 'also publish this record of uncommitted work (repeatable)', collect)
    .option('--dry-run', 'say what would be published, and write nothing')
    .addOption(receiptsOption('signed receipts of replays, to list in the index').conflicts('dryRun'))
    .addOption(evidenceOption())
    .option('--json', 'print the result as JSON')
    .addHelpText('after', '\nThe signing key is made on first use, or read from PATCHDESK_SIGNING_KEY.')
    .addHelpText('after', '\nExample:\n  patchdesk publish --seal')
    .action(async (options: Options) => {
      const workspace = workspaceAt(options);
      if (options.receipts) await acceptReceipts(workspace, options.receipts);
      const publication = await publish(workspace, options);
      for (const warning of [...publication.warnings, ...publication.entries.flatMap(toAdvice)]) note(oneLine(warning));
      if (publication.kept.length > 0) note(describeKept(publication.kept));
      if (options.json)
        printJson({ evidence: workspace.evidence, dryRun: options.dryRun ?? false, ...toJson(publication) });
      else printPublication(publication, options);
    });
}

function describeKept(ids: string[]): string {
  const kept = `Kept private: ${plural(ids.length, 'record')} of uncommitted work, which patchdesk status lists.`;
  return `${kept} To publish one: patchdesk publish --include ${ids.at(-1)}`;
}

function toAdvice(entry: Entry): string[] {
  if (entry.kind === 'unfinished') {
    const runs = plural(entry.runs.length, 'unfinished run');
    return [`Campaign ${entry.campaign} has ${runs}, listed as such. Run patchdesk resume, then publish again.`];
  }
  if (entry.kind === 'change' && entry.state === 'held-back')
    return [`The files of change ${entry.summary.id} (${entry.summary.title}) are held back. ${entry.reason}`];
  if (entry.kind !== 'run' || entry.state !== 'held-back') return [];
  return [`The files of run ${entry.summary.id} (${entry.summary.task}) are held back. ${entry.reason}`];
}

function toJson({ entries, warnings, kept, signer, heads }: Publication): object {
  const runs = entries.flatMap((entry) => {
    if (entry.kind !== 'run') return [];
    const { summary, state, bundle, reason } = entry;
    return { id: summary.id, task: summary.task, outcome: summary.outcome, state, bundle, reason };
  });
  const changes = entries.flatMap((entry) => {
    if (entry.kind !== 'change') return [];
    const { summary, state, bundle, reason } = entry;
    return { id: summary.id, repository: summary.repository, outcome: summary.outcome, state, bundle, reason };
  });
  const unfinished = entries.flatMap((entry) => (entry.kind === 'unfinished' ? entry.runs : []));
  return {
    signer,
    head: heads.join(',') || null,
    heads,
    entries: entries.length,
    runs,
    changes,
    unfinished,
    kept,
    warnings,
  };
}

function printPublication({ entries, signer, heads }: Publication, { dryRun, evidence = 'evidence' }: Options): void {
  const runs: EvidenceReport['runs'] = {};
  const changes: EvidenceReport['changes'] = {};
  const others: Partial<Record<string, number>> = {};
  for (const entry of entries) {
    if (entry.kind === 'run') increment(runs, entry.state);
    else if (entry.kind === 'change') increment(changes, entry.state);
    else if (entry.kind === 'unfinished') increment(runs, 'unfinished', entry.runs.length);
    else increment(others, ENTRY_NAMES[entry.kind]);
  }
  const parts = Object.entries(others).map(([name, count = 0]) => plural(count, name));
  parts.unshift(...describeRecords({ runs, changes }));
  if (entries.length === 0) print('Nothing new to publish.');
  else print(`${dryRun ? 'Would add' : 'Added'} to ${evidence}: ${parts.join(', ')}.`);
  if (signer) print(`Signer ${signer}`);
  printHeads(heads);
}
