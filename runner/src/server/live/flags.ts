import { CampaignSettings, type ModelSettings } from '../../journal/records.ts';
import { type ModelFlags, toCalling, toCaps, toPolicy } from '../../metering/settings.ts';
import type { SandboxOptions } from '../../sandbox/open.ts';
import { InputError } from '../../system/errors.ts';
import type { LoadedTask } from '../../tasks/load.ts';

const PUBLIC_SECONDS = 600;
export const DEFAULT_VISITOR_ALLOWANCE = 5;
export const DEFAULT_QUEUE_LENGTH = 20;

export interface LiveFlags extends ModelFlags, SandboxOptions {
  live?: boolean;
  public?: boolean;
  task?: string[];
  allowance?: number;
  visitorAllowance?: number;
  queueLength?: number;
  publicUrl?: string;
  behindProxy?: boolean;
  /** The address that `serve` listens on. */
  host?: string;
}

/** How much visitors may start. `null` is no limit. */
interface Allowances {
  total: number | null;
  /** In any 24 hours. */
  visitor: number | null;
  /** Runs that are waiting or running. */
  queue: number;
}

export type LiveSettings = CampaignSettings & { calling: ModelSettings };

/** What a live workspace offers, and on which terms. */
export interface LiveConfig {
  tasks: LoadedTask[];
  settings: LiveSettings;
  allowances: Allowances;
  isPublic: boolean;
}

export function toAllowances(flags: LiveFlags): Allowances {
  if (flags.public && flags.allowance === undefined) {
    throw new InputError('--public needs --allowance N: the number of runs that visitors may start in all.');
  }
  if (!flags.public && (flags.visitorAllowance ?? flags.publicUrl ?? flags.behindProxy) !== undefined) {
    throw new InputError('--visitor-allowance, --public-url and --behind-proxy need --public.');
  }
  return {
    total: flags.allowance ?? null,
    visitor: flags.public ? (flags.visitorAllowance ?? DEFAULT_VISITOR_ALLOWANCE) : null,
    queue: flags.queueLength ?? DEFAULT_QUEUE_LENGTH,
  };
}

export function toLiveSettings(flags: LiveFlags): LiveSettings {
  const { model } = flags;
  if (model === undefined) throw new InputError('The live workspace needs --model ID, with --provider or --base-url.');
  const [policy, caps, calling] = [toPolicy(flags), toCaps(flags), toCalling({ ...flags, model })];
  if (flags.public) {
    caps.seconds ??= PUBLIC_SECONDS;
    if (policy.samples > 1 || policy.corrections > 1 || caps.seconds > PUBLIC_SECONDS) {
      throw new InputError(
        `--public allows one answer, one correction and ${PUBLIC_SECONDS} s a run. ` +
          'Lower --samples, --corrections or --max-seconds.',
      );
    }
  }
  return { ...CampaignSettings.parse({ origin: 'live', policy, caps, calling, sandbox: flags }), calling };
}
