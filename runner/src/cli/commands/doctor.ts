import type { Command } from 'commander';
import { plural } from '../../../../shared/text.ts';
import type { Examination } from '../../sandbox/doctor/examine.ts';
import type { SandboxOptions } from '../../sandbox/open.ts';
import { type Workspace, workspaceAt } from '../../system/workspace.ts';
import { addSandboxFlags } from '../flags/common.ts';
import { note, print, printJson } from '../output.ts';

interface Options extends SandboxOptions {
  save?: boolean;
  json?: boolean;
}

const HELP = `
It probes wasm, and Docker if that is at hand; --sandbox names one instead. A probe looks only for a file, a variable
or a loopback listener that this command sets up. It counts as blocked only if it does find that when nothing stops it.

Exit status: 0 every probe was blocked, 1 one got through, 2 bad input, 3 a probe could not tell or a sandbox does not work.

Examples:
  patchdesk doctor
  patchdesk doctor --sandbox docker --save`;

export function register(program: Command): void {
  const command = program
    .command('doctor')
    .description("test this machine's set-up, and the isolation of its sandboxes")
    .option('--save', "keep the probes' results for `patchdesk publish`")
    .option('--json', 'print the result as JSON');
  addSandboxFlags(command).addHelpText('after', HELP).action(doctor);
}

async function doctor(options: Options): Promise<void> {
  const { diagnose, exitStatusOf } = await import('../diagnosis.ts');
  const { describeDiagnosis } = await import('../print/doctor.ts');
  const workspace = workspaceAt();
  const diagnosis = await diagnose(workspace, options);
  if (options.json) printJson(diagnosis);
  else print(describeDiagnosis(diagnosis));
  if (options.save) await save(workspace, diagnosis.sandboxes);
  process.exitCode = exitStatusOf(diagnosis);
}

/** Keys and the budget are the operator's own business, so only the probes are kept. */
async function save(workspace: Workspace, examinations: Examination[]): Promise<void> {
  const { openOutbox } = await import('../../publish/outbox.ts');
  const outbox = openOutbox(workspace);
  const probed = examinations.filter((each) => each.state === 'probed');
  for (const { at, runner, runtime, probes } of probed) await outbox.addProbes({ at, runner, runtime, probes });
  note(`Saved ${plural(probed.length, 'probe report')}. \`patchdesk publish\` adds what is saved to the evidence.`);
}
