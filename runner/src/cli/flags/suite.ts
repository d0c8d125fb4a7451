import type { Command } from 'commander';
import type { SandboxOrHostOptions } from '../../sandbox/open.ts';
import type { SuiteFlags } from '../../suites/settings.ts';
import { InputError } from '../../system/errors.ts';
import { collect, decimalNumber } from './common.ts';

export const SUITE_FLAGS = ['suite', 'junitFrom', 'seconds', 'exclude', 'baseImage', 'install'];

/** Adds the flags that say how a repository's tests are run. */
export function addSuiteFlags(command: Command): Command {
  return command
    .option('--suite <command>', "the shell command that runs the tests (default: patchdesk.toml's, or a proposed one)")
    .option('--junit-from <file>', 'the JUnit XML that it writes, for other runners; a path or a pattern')
    .option('--seconds <s>', 'time for one run of the suite (default: 1800)', decimalNumber(0.1, 86_400))
    .option('--base-image <name>', 'the image to install on; --image names a ready one')
    .option('--install <command>', 'a step that installs the packages, with a network (repeatable)', collect)
    .option('--exclude <path>', 'leave out a submodule or LFS file that the tests do not need (repeatable)', collect);
}

/** An image from the environment is this machine's default base, and not a ready image for the project. */
export function toSuiteFlags<T extends SuiteFlags & SandboxOrHostOptions>(options: T, command: Command): T {
  const image = command.getOptionValueSource('image') === 'cli' ? options.image : undefined;
  return { ...options, image, isHost: options.sandbox === 'host' };
}

/** Refuses flags that would be ignored without another. */
export function assertNoneOf(names: string[], command: Command, need: string): void {
  const given = command.options.find((option) => {
    const name = option.attributeName();
    return names.includes(name) && command.getOptionValueSource(name) === 'cli';
  });
  if (given) throw new InputError(`${given.long} needs ${need}.`);
}
