import type { ProviderName } from '../../../shared/derive/dialects.ts';

import type { Effort, Policy } from '../../../shared/formats/run.ts';

export type { ProviderName };

/** Where a provider is, and how to treat it. How it spells a request is its dialect, in `shared/derive`. */
export interface Profile {
  /** Empty where each customer has an address of their own, on one of `hosts`. */
  baseUrl: string;
  hosts?: RegExp;
  /** The header that carries the key, where it is no bearer token. */
  keyHeader?: string;
  /** The variable that holds the key. A local server has none unless `--api-key-env` names one. */
  keyEnv: string | null;
  paid: boolean;
  /** Calls in flight by default. A server that answers one at a time would let the others time out in its queue. */
  parallel: number;
  /** Whether `GET /models?verbose=true` gives prices. */
  listsPrices: boolean;
  /** Whether it bills for writing a prompt to its cache, without being asked to. */
  writesCacheUnasked?: boolean;
  /** Names a setting that its chat API would accept and then ignore, with the way out. */
  ignoredSetting?(policy: Policy): string | null;
  /** Models to suggest, with the USD a million tokens that were reported for them in October 2026. */
  models: Record<string, { input: string; output: string } | null>;
}

const ANY_SERVER = {
  keyEnv: null,
  paid: false,
  parallel: 4,
  listsPrices: false,
  models: {},
} satisfies Omit<Profile, 'baseUrl'>;

const SMALLEST_THINKING_BUDGET = 1024;

function ignoredByAnthropic({ reasoningEffort, temperature, thinking, maxOutputTokens }: Policy): string | null {
  if (reasoningEffort)
    return 'ignores --reasoning-effort. Use --thinking on, which gives half the allowance to thinking';
  if ((temperature ?? 0) > 1) return 'lowers a --temperature above 1 to 1. Give 1 or less';
  if (thinking !== 'on' || (maxOutputTokens ?? 0) >= 2 * SMALLEST_THINKING_BUDGET) return null;
  return `cannot think within that allowance. Give --max-output-tokens ${2 * SMALLEST_THINKING_BUDGET} or more`;
}

function ignoredByDeepSeek({ reasoningEffort, temperature, thinking }: Policy): string | null {
  const kept: (Effort | undefined)[] = [undefined, 'high', 'max'];
  if (!kept.includes(reasoningEffort)) return 'knows no --reasoning-effort but high and max';
  return temperature !== null && thinking !== 'off'
    ? 'ignores --temperature while it thinks. Add --thinking off'
    : null;
}

const PAID = { ...ANY_SERVER, paid: true };

const PROFILES = {
  nebius: {
    ...PAID,
    baseUrl: 'https://api.tokenfactory.nebius.com/v1',
    keyEnv: 'NEBIUS_API_KEY',
    listsPrices: true,
    models: {
      'nvidia/Nemotron-3_5-Lightning': { input: '0.06', output: '0.24' },
      'nvidia/nemotron-3-super-120b-a12b': { input: '0.3', output: '0.9' },
      'nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B': { input: '0.06', output: '0.24' },
    },
  },
  cscs: {
    ...PAID,
    baseUrl: 'https://api.inference.cscs.ch/v1',
    keyEnv: 'CSCS_INFERENCE_API_KEY',
    models: { 'swiss-ai/Apertus-v1.5-8B': null, 'swiss-ai/Apertus-v1.5-70B': null },
  },
  openai: {
    ...PAID,
    baseUrl: 'https://api.openai.com/v1',
    keyEnv: 'OPENAI_API_KEY',
    writesCacheUnasked: true,
  },
  azure: {
    ...PAID,
    baseUrl: '',
    hosts: /\.(openai|cognitiveservices|services\.ai)\.azure\.com$/,
    keyEnv: 'AZURE_OPENAI_API_KEY',
    keyHeader: 'api-key',
    writesCacheUnasked: true,
  },
  openrouter: { ...PAID, baseUrl: 'https://openrouter.ai/api/v1', keyEnv: 'OPENROUTER_API_KEY', listsPrices: true },
  anthropic: {
    ...PAID,
    baseUrl: 'https://api.anthropic.com/v1',
    keyEnv: 'ANTHROPIC_API_KEY',
    ignoredSetting: ignoredByAnthropic,
  },
  gemini: { ...PAID, baseUrl: 'https://generativelanguage.googleapis.com/v1beta/openai', keyEnv: 'GEMINI_API_KEY' },
  deepseek: {
    ...PAID,
    baseUrl: 'https://api.deepseek.com/v1',
    keyEnv: 'DEEPSEEK_API_KEY',
    ignoredSetting: ignoredByDeepSeek,
  },
  vllm: { ...ANY_SERVER, baseUrl: 'http://127.0.0.1:8000/v1' },
  'llama.cpp': { ...ANY_SERVER, baseUrl: 'http://127.0.0.1:8080/v1', parallel: 1 },
  ollama: { ...ANY_SERVER, baseUrl: 'http://127.0.0.1:11434/v1', parallel: 1 },
} satisfies Record<ProviderName, Profile>;

export const PROVIDER_NAMES = Object.keys(PROFILES) as [ProviderName, ...ProviderName[]];

/** A provider's profile, or that of any server that speaks OpenAI's wire format. */
export function profileOf(provider: string | null): Profile {
  return provider ? PROFILES[provider as ProviderName] : { ...ANY_SERVER, baseUrl: '' };
}
