#!/usr/bin/env node
import { messageOf } from '../../../shared/text.ts';
import '../system/native-hash.ts';
import { Command, CommanderError } from 'commander';
import { codeOf, Exit, InputError } from '../system/errors.ts';
import { VERSION } from '../system/installation.ts';
import { GROUPS } from './groups.ts';
import { note, printJson } from './output.ts';
import { attachTerminal } from './terminal.ts';

async function createProgram(wanted: string | undefined): Promise<Command> {
  const program = new Command('patchdesk')
    .description(
      "Gate a change by its project's own tests, and see which lines they check. Measure models and agents on repairs, and publish evidence that anyone can verify.",
    )
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: (text) => note(text.trimEnd()) })
    .showHelpAfterError('Add --help for the usage.')
    .addHelpText('after', '\nExit status: 0 good, 1 a negative finding, 2 bad input, 3 inconclusive or stopped early.');
  const isKnown = Object.values(GROUPS).some((commands) => Object.hasOwn(commands, wanted ?? ''));
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    for (const [name, load] of Object.entries(commands)) {
      if (!isKnown || name === wanted) (await load()).register(program);
    }
  }
  return program;
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.good : Exit.badInput;
  note(`patchdesk: ${messageOf(error)}`);
  if (process.env.PATCHDESK_DEBUG && error instanceof Error) note(error.stack ?? '');
  if (process.argv.includes('--json')) printJson({ error: messageOf(error) });
  const isBadPath = ['ENOENT', 'EACCES', 'EISDIR', 'ENOTDIR', 'EEXIST', 'EROFS'].includes(codeOf(error) ?? '');
  return error instanceof InputError || isBadPath ? Exit.badInput : Exit.inconclusive;
}

// A reader that stops early, such as `head`, is no error, and nor is a terminal that has closed. The work goes on.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (codeOf(error) === 'EPIPE' || codeOf(error) === 'EIO') return;
    // Output that is lost for another cause, such as a full disk, fails the command once its work is safe.
    process.once('exit', () => {
      process.exitCode ||= Exit.inconclusive;
    });
    if (stream === process.stdout) note(`patchdesk: the output could not be written: ${messageOf(error)}`);
  });
}

attachTerminal();
try {
  await (await createProgram(process.argv[2])).parseAsync();
} catch (error) {
  process.exitCode = report(error);
}
