import { type Command, Option } from 'commander';
import { wholeNumber } from './parsers.ts';

/** Adds the flags of a command that listens. The parsed options are an `Address`. */
export function addAddressFlags(command: Command): Command {
  const port = new Option('--port <n>', 'the port to listen on; 0 takes any free one (default: 4173, if it is free)');
  return command
    .addOption(port.env('PORT').argParser(wholeNumber(0, 65_535)))
    .option('--host <address>', 'the address to listen on', '127.0.0.1');
}
