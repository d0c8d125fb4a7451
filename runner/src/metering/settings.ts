import type { Price } from '../../../shared/derive/price.ts';
import { LATEST_READER } from '../../../shared/derive/readers.ts';
import { DEFAULT_OUTPUT_TOKENS, LATEST_PROMPT, PROMPTS } from '../../../shared/derive/request.ts';
import type { Approach, Policy } from '../../../shared/formats/run.ts';
import type { Caps, ModelSettings } from '../journal/records.ts';
import { presetNamed } from '../sandbox/agent/presets.ts';
import { InputError } from '../system/errors.ts';
import { isLoopback } from '../system/network.ts';
import { type EndpointFlags, toEndpoint } from './endpoint.ts';
import { DEFAULT_TIMEOUT_SECONDS } from './model.ts';
import { profileOf } from './profiles.ts';

export const DEFAULT_SAMPLES = 3;

export interface SpendingFlags {
  price?: Price;
  allowPaid?: boolean;
  maxUsd?: string;
  maxCalls?: number;
  maxTokens?: number;
  maxSeconds?: number;
  parallel?: number;
  retryRefused?: number;
}

export interface ModelFlags extends SpendingFlags, Partial<EndpointFlags> {
  maxOutputTokens?: number;
  timeout?: number;
  temperature?: number;
  thinking?: 'on' | 'off';
  reasoningEffort?: Policy['reasoningEffort'];
  approach?: Approach;
  samples?: number;
  corrections?: number;
  feedback?: Policy['feedback'];
  prompt?: string;
  contextTokens?: number;
  agent?: string;
}

export const PROMPT_NAMES = Object.keys(PROMPTS);

/** The prompt of a new run. */
export function choosePrompt(name = process.env.PATCHDESK_PROMPT || `${LATEST_PROMPT}`): number {
  if (PROMPT_NAMES.includes(name)) return Number(name);
  throw new InputError(`PATCHDESK_PROMPT must be ${PROMPT_NAMES.join(' or ')}, and it is ${name}.`);
}

export function toPolicy(flags: ModelFlags): Policy {
  const approach = flags.approach ?? (flags.samples === undefined ? 'correct' : 'sample');
  if (approach !== 'sample' && (flags.samples ?? 1) > 1) {
    throw new InputError(`--samples needs --approach sample, and the approach is ${approach}.`);
  }
  if (approach !== 'correct' && (flags.corrections ?? 0) > 0) {
    throw new InputError(`--corrections needs --approach correct, and the approach is ${approach}.`);
  }
  if (flags.reasoningEffort && flags.thinking === 'off') {
    throw new InputError('--reasoning-effort says how much to think, and --thinking is off. Give one of them.');
  }
  const prompt = choosePrompt(flags.prompt);
  return {
    approach,
    samples: approach === 'sample' ? (flags.samples ?? DEFAULT_SAMPLES) : 1,
    corrections: approach === 'correct' ? (flags.corrections ?? 1) : 0,
    // Prompt 1 is there to repeat the requests of earlier campaigns, which held the messages.
    feedback: flags.feedback ?? (prompt === 1 ? 'exceptions' : 'types'),
    maxOutputTokens: flags.maxOutputTokens ?? presetNamed(flags.agent)?.outputTokens ?? DEFAULT_OUTPUT_TOKENS,
    temperature: flags.temperature ?? null,
    thinking: flags.thinking ?? null,
    ...(flags.reasoningEffort && { reasoningEffort: flags.reasoningEffort }),
    timeoutSeconds: flags.timeout ?? DEFAULT_TIMEOUT_SECONDS,
    prompt,
    reader: LATEST_READER,
  };
}

/** The caps that the flags name, laid over earlier ones. */
export function toCaps(flags: SpendingFlags, earlier?: Caps): Caps {
  return {
    usd: flags.maxUsd ?? earlier?.usd ?? null,
    calls: flags.maxCalls ?? earlier?.calls ?? null,
    tokens: flags.maxTokens ?? earlier?.tokens ?? null,
    seconds: flags.maxSeconds ?? earlier?.seconds ?? null,
  };
}

export function toCalling(flags: ModelFlags & EndpointFlags): ModelSettings {
  const endpoint = toEndpoint(flags);
  const profile = profileOf(endpoint.provider);
  const ignored = !presetNamed(flags.agent)?.protocol && profile.ignoredSetting?.(toPolicy(flags));
  if (ignored) throw new InputError(`${endpoint.provider} ${ignored}.`);
  return {
    endpoint,
    price: flags.price ?? null,
    isPaid: profile.paid || flags.price !== undefined || !isLoopback(endpoint.baseUrl),
    parallel: flags.parallel ?? profile.parallel,
    retryRefused: flags.retryRefused ?? 0,
  };
}
