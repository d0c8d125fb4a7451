import type { ProviderName } from '../../../shared/derive/dialects.ts';

export type { ProviderName };

/** Where a provider is, and how to treat it. How it spells a request is its dialect, in `shared/derive`. */
export interface Profile {
  baseUrl: string;
  /** The variable that holds the key. A local server has none unless `--api-key-env` names one. */
  keyEnv: string | null;
  paid: boolean;
  /** Calls in flight by default. A server that answers one at a time would let the others time out in its queue. */
  parallel: number;
  /** Whether `GET /models?verbose=true` gives prices. */
  listsPrices: boolean;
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

const PROFILES = {
  nebius: {
    ...ANY_SERVER,
    baseUrl: 'https://api.tokenfactory.nebius.com/v1',
    keyEnv: 'NEBIUS_API_KEY',
    paid: true,
    listsPrices: true,
    models: {
      'nvidia/Nemotron-3_5-Lightning': { input: '0.06', output: '0.24' },
      'nvidia/nemotron-3-super-120b-a12b': { input: '0.3', output: '0.9' },
      'nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B': { input: '0.06', output: '0.24' },
    },
  },
  cscs: {
    ...ANY_SERVER,
    baseUrl: 'https://api.inference.cscs.ch/v1',
    keyEnv: 'CSCS_INFERENCE_API_KEY',
    paid: true,
    models: { 'swiss-ai/Apertus-v1.5-8B': null, 'swiss-ai/Apertus-v1.5-70B': null },
  },
  openai: {
    ...ANY_SERVER,
    baseUrl: 'https://api.openai.com/v1',
    keyEnv: 'OPENAI_API_KEY',
    paid: true,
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
