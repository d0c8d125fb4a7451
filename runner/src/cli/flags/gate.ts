import type { Command } from 'commander';
import { addSandboxFlags, collect, decimalNumber } from './common.ts';
import { addSuiteFlags } from './suite.ts';

/** Adds the flags that say what a change must show, and what is accepted of it. */
export function addVerdictFlags(command: Command): Command {
  return command
    .option('--only <text>', 'only the tests whose id contains this (repeatable)', collect)
    .option('--accept-test-changes', 'approve the changed expectations of tests, on the record')
    .option('--accept-test <text>', 'accept any edit to the tests whose id contains this (repeatable)', collect)
    .option('--allow-failing', 'let tests fail that fail on the base too, on the record')
    .option('--assume-installed', "the environment already has the head's changed dependencies")
    .option('--require-fix', 'fail unless a test fails on the base and passes on the head')
    .option('--require-tested', 'fail if a change can be undone with no test noticing');
}

/** Adds the flags that say where a suite runs, what is installed there, and how long the analysis may take. */
export function addRunFlags(command: Command): Command {
  return addSandboxFlags(command, { host: true })
    .option('--no-cache', 'run the starting code even if its results are cached')
    .option('--install-from-patch', "run a suite's install step with the patch's dependencies, and a network")
    .option(
      '--analysis-seconds <s>',
      "time to find which changes the tests check; 0 turns it off (default: 30, or twice the suite's time)",
      decimalNumber(0, 86_400),
    )
    .option('--invent-inputs', 'with --sandbox host: call changed functions with inputs that no test gave');
}

/** Adds the gate's flags, but for those that choose the change and the output. */
export function addIntegrationFlags(command: Command): Command {
  return addSuiteFlags(addVerdictFlags(addRunFlags(command)));
}
