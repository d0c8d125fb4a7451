import { type Command, InvalidArgumentError, Option } from 'commander';
import { SANDBOX_CHOICES } from '../../sandbox/open.ts';
import { InputError } from '../../system/errors.ts';

/** Has no default of its own, since `workspaceAt` supplies it. */
export function evidenceOption(): Option {
  return new Option('--evidence <dir>', 'the evidence folder (default: evidence)');
}

const MOST_JOBS = 1024;

/** Adds the execution flags. The parsed options are `SandboxOptions`. `host` offers the choice that is no sandbox. */
export function addSandboxFlags(command: Command, { host = false } = {}): Command {
  const help = 'where checks run; auto takes Docker if it and the image are at hand, else wasm';
  const hostHelp = `${help}, which cannot run a project's own tests; host runs those with no sandbox`;
  command
    .addOption(
      new Option('--sandbox <name>', host ? hostHelp : help)
        .choices(host ? [...SANDBOX_CHOICES, 'host'] : SANDBOX_CHOICES)
        .default('auto'),
    )
    .addOption(new Option('--image <name>', 'the image for tasks that name none').env('PATCHDESK_IMAGE'))
    .option('--jobs <n>', 'checks to run at once (default: one for each core, at most 8)', wholeNumber(1, MOST_JOBS))
    .option('--queue <url>', 'the Redis or Valkey server of --sandbox queue (env: PATCHDESK_QUEUE)');
  const hasAllowPaid = command.options.some((option) => option.long === '--allow-paid');
  return hasAllowPaid ? command : command.option('--allow-paid', 'permit a sandbox that costs money');
}

/** Reads a flag as a whole number within bounds. */
export function wholeNumber(least: number, most: number = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    const range = most === Number.MAX_SAFE_INTEGER ? `of ${least} or more` : `from ${least} to ${most}`;
    throw new InvalidArgumentError(`It must be a whole number ${range}.`);
  };
}

/** Reads a flag as a decimal number within bounds. */
export function decimalNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : Number.NaN;
    if (value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It must be a number from ${least} to ${most}.`);
  };
}

/** Reads a flag that names signers, and may be repeated. */
export function addFingerprints(text: string, earlier: string[] = []): string[] {
  const keys = text
    .toLowerCase()
    .split(',')
    .map((key) => key.trim().replace(/^sha256:/, ''));
  if (keys.every((key) => /^[0-9a-f]{64}$/.test(key))) return [...earlier, ...keys];
  throw new InvalidArgumentError('A fingerprint is 64 hex digits, as publish and verify print it after "Signer".');
}

export interface FormatOptions {
  format?: 'table' | 'json' | 'markdown' | 'csv' | 'swebench';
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

/** Gathers a flag that may be repeated. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
