import { type Command, Option } from 'commander';
import { InputError } from '../../system/errors.ts';
import { evidenceOption } from './common.ts';

export interface FormatOptions {
  format?: 'table' | 'json' | 'markdown' | 'csv';
  json?: boolean;
  evidence?: string;
}

type Format = NonNullable<FormatOptions['format']>;

export function addFormatFlags(command: Command, formats: Format[]): Command {
  return command
    .addOption(new Option('--format <name>', 'how to print it; a table by default').choices(formats))
    .option('--json', 'the same as --format json')
    .addOption(evidenceOption());
}

export function formatOf({ json, format = json ? 'json' : 'table' }: FormatOptions): Format {
  if (json && format !== 'json') throw new InputError(`Give --json or --format ${format}, not both.`);
  return format;
}
