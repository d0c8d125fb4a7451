import type { Command } from 'commander';
import type { SetupOptions } from '../../authoring/setup.ts';
import { Exit } from '../../system/errors.ts';
import { addSandboxFlags } from '../flags/common.ts';
import { addSuiteFlags, toSuiteFlags } from '../flags/suite.ts';
import { print, printJson } from '../output.ts';
import { untilStopped } from '../stopping.ts';

export function register(program: Command): void {
  const command = program
    .command('setup')
    .description("try a project's tests on its current commit, and write a patchdesk.toml for the gate")
    .option('--repo <path>', 'the clone, or a package in it (default: the current folder)')
    .option('--json', 'print one JSON value');
  addSuiteFlags(addSandboxFlags(command, { host: true })).action(setup);
}

async function setup(options: SetupOptions & { json?: boolean }, command: Command): Promise<void> {
  const [{ setUp }, { toSetupJson, toSetupText }] = await Promise.all([
    import('../../authoring/setup.ts'),
    import('../print/setup.ts'),
  ]);
  const result = await untilStopped((signal) => setUp(toSuiteFlags(options, command), { signal }));
  if (options.json) printJson(toSetupJson(result));
  else print(toSetupText(result));
  process.exitCode = result.text ? Exit.good : Exit.inconclusive;
}
