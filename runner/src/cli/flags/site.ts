import { type Command, InvalidArgumentError, Option } from 'commander';
import { evidenceOption, wholeNumber } from './common.ts';

/** Adds the flags that `site` and `serve` share. */
export function addSiteFlags(command: Command): Command {
  return command
    .addOption(evidenceOption())
    .option('--feedback-url <url>', 'where the Guide sends feedback', toLink)
    .option('--live-url <url>', 'a hosted live workspace for the site to link to', toLink);
}

function toLink(text: string): string {
  if (/^(https?:\/\/|mailto:)/i.test(text) && URL.canParse(text)) return text;
  throw new InvalidArgumentError('It must be an http, https or mailto address.');
}

/** Adds the flags of a command that listens. The parsed options are an `Address`. */
export function addAddressFlags(command: Command): Command {
  const port = new Option('--port <n>', 'the port to listen on; 0 takes any free one (default: 4173, if it is free)');
  return command
    .addOption(port.env('PORT').argParser(wholeNumber(0, 65_535)))
    .option('--host <address>', 'the address to listen on', '127.0.0.1');
}
