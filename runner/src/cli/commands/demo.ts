import type { Command } from 'commander';
import { countAsShown } from '../../../../shared/evidence/reports.ts';
import { plural } from '../../../../shared/text.ts';
import { describeReplay } from '../../checking/replay.ts';
import { openSiteEvidence } from '../../publish/site.ts';
import type { SandboxOptions } from '../../sandbox/open.ts';
import { type Address, serveSite, untilStopped } from '../../server/server.ts';
import { Exit } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { type Demo, prepareDemo } from '../demo.ts';
import { addSandboxFlags } from '../flags/common.ts';
import { addAddressFlags } from '../flags/site.ts';
import { note, print, printJson } from '../output.ts';
import { describeRecords, printVerification } from '../print/evidence.ts';

type DemoOptions = SandboxOptions & Address & { serve: boolean; json?: boolean };

export function register(program: Command): void {
  const command = program
    .command('demo')
    .description('execute some recorded answers again, verify the evidence and serve the viewer')
    .option('--no-serve', 'stop after verifying')
    .option('--json', 'print one JSON value');
  addSandboxFlags(addAddressFlags(command))
    .addHelpText('after', '\nIt needs no key, Docker or Python, and publishes nothing.')
    .action(show);
}

async function show(options: DemoOptions): Promise<void> {
  const demo = await prepareDemo(options);
  const { replayed, report, receipts } = demo;
  if (report.problems.length > 0 || replayed.some(({ result }) => result === 'differs'))
    process.exitCode = Exit.finding;
  else if (replayed.some(({ result }) => result === 'inconclusive')) process.exitCode = Exit.inconclusive;
  const evidence = await openSiteEvidence(workspaceAt(demo));
  const server = options.serve ? await serveSite(evidence, { scope: `demo ${report.heads}`, receipts }, options) : null;
  if (options.json) {
    printJson({ url: server?.url ?? null, replayed, answers: report.answers, problems: report.problems });
  } else {
    printFindings(demo);
    if (server) print(`\nThe viewer is at ${server.url}`);
  }
  if (!server) return;
  note('Ctrl-C stops it.');
  await untilStopped();
  await server.close();
}

/** A few lines, unless something is wrong. */
function printFindings({ replayed, report }: Demo): void {
  const others = replayed.filter(({ result }) => result !== 'agrees');
  for (const each of others) print(describeReplay(each));
  print(`${replayed.length - others.length} of ${plural(replayed.length, 'replay')} gave the recorded results.`);
  if (report.problems.length > 0) printVerification(report);
  else print(`The evidence verifies: ${describeRecords(countAsShown(report)).join(' and ')}.`);
}
