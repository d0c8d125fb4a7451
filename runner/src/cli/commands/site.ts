import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { isFinding, type Problem } from '../../../../shared/evidence/problems.ts';
import { plural } from '../../../../shared/text.ts';
import { findDamage } from '../../publish/damage.ts';
import { openSiteEvidence } from '../../publish/site.ts';
import type { SiteSettings } from '../../server/viewer-files.ts';
import { assertSiteFolder, writeSingleFile, writeSite } from '../../server/write.ts';
import { Exit, InputError } from '../../system/errors.ts';
import { workspaceAt } from '../../system/workspace.ts';
import { addSiteFlags } from '../flags/site.ts';
import { note, print, printJson } from '../output.ts';
import { oneLine } from '../print/evidence.ts';

const MOST_PROBLEMS = 5;

interface SiteOptions extends SiteSettings {
  evidence?: string;
  singleFile?: boolean;
  json?: boolean;
}

export function register(program: Command): void {
  const command = program
    .command('site')
    .description('write the viewer and the published evidence as a static site')
    .argument('<dir>', 'the folder to write; with --single-file, it may also be a file that ends in .html')
    .option('--single-file', 'write one HTML file that opens from disk');
  addSiteFlags(command)
    .option('--json', 'print one JSON value')
    .addHelpText('after', '\nExamples:\n  patchdesk site site\n  patchdesk site review.html --single-file')
    .action(site);
}

async function site(target: string, options: SiteOptions): Promise<void> {
  const workspace = workspaceAt(options);
  if (!existsSync(workspace.evidence)) {
    throw new InputError(
      `${workspace.evidence}: there is no evidence folder. Run \`patchdesk publish\`, or name one with --evidence.`,
    );
  }
  if (!options.singleFile) assertSiteFolder(target, workspace.evidence);
  const path = options.singleFile && !/\.html?$/i.test(target) ? join(target, 'index.html') : target;
  const evidence = await openSiteEvidence(workspace);
  const problems = await findDamage(workspace.evidence, evidence);
  if (problems.length > 0) return refuse(workspace.evidence, problems, options);
  await (options.singleFile ? writeSingleFile : writeSite)(path, evidence, options);
  if (options.json) printJson({ site: path });
  else
    print(
      `Wrote ${path}. ${options.singleFile ? 'Open it in a browser.' : 'Any static host can serve it, under any path.'}`,
    );
}

function refuse(folder: string, problems: Problem[], { json }: SiteOptions): void {
  for (const { file, detail } of problems.slice(0, MOST_PROBLEMS)) note(oneLine(`${join(folder, file)}: ${detail}`));
  note(`No site was written, because the evidence has ${plural(problems.length, 'problem')}. See patchdesk verify.`);
  if (json) printJson({ site: null, problems });
  process.exitCode = problems.some(isFinding) ? Exit.finding : Exit.badInput;
}
