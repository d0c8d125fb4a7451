import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import type { Command } from 'commander';
import { describeReplay } from '../../checking/replay.ts';
import { openSiteEvidence } from '../../publish/site.ts';
import type { SandboxOptions } from '../../sandbox/open.ts';
import { type Address, serveSite, untilStopped } from '../../server/server.ts';
import { Exit } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { prepareDemo } from '../demo.ts';
import { addSandboxFlags } from '../flags/common.ts';
import { addAddressFlags } from '../flags/site.ts';
import { note, print, printJson } from '../output.ts';
import { printVerification } from '../print/evidence.ts';

type DemoOptions = SandboxOptions & Address & { serve: boolean; json?: boolean };

export function register(program: Command): void {
  const command = program
    .command('demo')
    .description('execute some recorded answers again, verify the evidence and serve the viewer')
    .option('--no-serve', 'stop after verifying')
    .option('--json', 'print one JSON value');
  addSandboxFlags(addAddressFlags(command))
    .addHelpText('after', '\nIt needs no key, Docker or Python, and works in a temporary folder.')
    .action(demo);
}

async function demo(options: DemoOptions): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'patchdesk-demo-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const workspace = workspaceAt({}, folder);
  const { replayed, report } = await prepareDemo(workspace, options);
  if (report.problems.length > 0 || replayed.some(({ result }) => result === 'differs'))
    process.exitCode = Exit.finding;
  else if (replayed.some(({ result }) => result === 'inconclusive')) process.exitCode = Exit.inconclusive;
  const evidence = await openSiteEvidence(workspace);
  const server = options.serve ? await serveSite(evidence, { scope: basename(folder) }, options) : null;
  if (options.json) {
    printJson({ url: server?.url ?? null, replayed, answers: report.answers, problems: report.problems });
  } else {
    print(`${replayed.map(describeReplay).join('\n')}\n`);
    printVerification(report);
    if (server) print(`\nThe viewer is at ${server.url}`);
  }
  if (!server) return;
  note('Ctrl-C stops it.');
  await untilStopped();
  await server.close();
}
