const NOT_AGAIN = 'It stays charged and is not sent again.';

/** For each way in which a call gives no answer: what happened, and the way out. Records quote these words. */
export const ADVICE = {
  unreachable: ['The server could not be reached', 'Start it, or check --base-url and the network, then resume.'],
  redirect: ['The server redirects, which is never followed', 'Give the final address as --base-url.'],
  'bad-key': ['The server refused the key', 'Correct the key, or name its variable with --api-key-env, then resume.'],
  'no-funds': ['The account has no funds or quota left', 'Add some at the provider, then resume.'],
  forbidden: ['The key may not use this model', "Check the key's permissions at the provider, then resume."],
  'unknown-model': [
    'The server knows no such model or path',
    'Check --model, whose case matters, and that --base-url ends in /v1.',
  ],
  'rate-limited': ['The provider limits the rate', 'Resume later, or with --retry-refused N or a lower --parallel.'],
  'too-long': [
    "The request does not fit the model's context",
    'Lower --max-output-tokens, shorten the task, or give the server a larger context.',
  ],
  'bad-request': [
    'The server refused the request',
    'Check --model, --temperature, --thinking and --max-output-tokens.',
  ],
  'server-error': ['The server failed', `${NOT_AGAIN} Run the task anew when the server is well.`],
  timeout: ['No whole reply came in time', `${NOT_AGAIN} Run the task anew with a longer --timeout.`],
  interrupted: ['The runner stopped while it waited for the reply', `${NOT_AGAIN} Run the task anew for an answer.`],
  'connection-lost': ['The connection broke before a reply came', `${NOT_AGAIN} Run the task anew for an answer.`],
  'cut-reply': ['The connection broke in the middle of the reply', `${NOT_AGAIN} Run the task anew for an answer.`],
  'oversized-reply': ['The reply is larger than 16 MiB', `${NOT_AGAIN} Check that --base-url is a chat API.`],
  'not-json': ['The reply is not JSON', `${NOT_AGAIN} Check that --base-url is the API, not a web or sign-in page.`],
  'no-choices': ['The reply holds no message', `${NOT_AGAIN} Check that the server speaks OpenAI's chat API.`],
  'allowance-used': ['The reply hit its allowance', 'Raise --max-output-tokens, or try --thinking off.'],
  filtered: ["The provider's content filter stopped the reply", 'Reword the task, or use another provider.'],
  'empty-reply': ['The model ended without an answer', 'If it is a reasoning model, try --thinking off.'],
  'provider-error': ['The provider failed during the reply', `${NOT_AGAIN} Run the task anew when it is well.`],
  aborted: ['The server gave up in the middle of the reply', `${NOT_AGAIN} Run the task anew when it is less busy.`],
  'model-refused': ['The model declined to answer', 'Reword the task, or use another model.'],
  moderated: ["The provider's moderation refused this one request", 'Reword the task, or use another provider.'],
  'model-loading': ['The server is still loading the model', 'Resume when it is ready, or with --retry-refused N.'],
  'budget-exhausted': ["The key's budget at the provider is used up", 'Raise it there, then resume.'],
  'prompt-cut': [
    'Ollama cut the prompt to fit its context, so the reply is not scored',
    'Start it with a larger OLLAMA_CONTEXT_LENGTH, and run the task anew.',
  ],
} as const satisfies Record<string, readonly [string, string]>;

export type ProviderFault = keyof typeof ADVICE;

/** Matches the codes that Node gives when it does not trust a certificate. */
export const CERTIFICATE_ERROR = /CERT|UNABLE_TO_VERIFY|UNABLE_TO_GET_ISSUER/;
export const CERTIFICATE_ADVICE =
  "If your network has its own authority, name that authority's PEM file in NODE_EXTRA_CA_CERTS, and try again.";

/** The advice as rules 2 word it. */
export const ADVICE_2 = {
  ...ADVICE,
  unreachable: [ADVICE.unreachable[0], 'Start it, or check --base-url, HTTPS_PROXY and the network, then resume.'],
  certificate: ["The server's certificate is not trusted, so nothing was sent", CERTIFICATE_ADVICE],
  'too-long': [
    ADVICE['too-long'][0],
    'Lower --max-output-tokens, give the server a larger context, or let an agent read the project, with --agent.',
  ],
  'bad-request': [
    ADVICE['bad-request'][0],
    'Check --provider, --model, --temperature, --thinking, --reasoning-effort and --max-output-tokens.',
  ],
  timeout: [
    'The provider gave no whole reply in time',
    `${NOT_AGAIN} Run the task anew with a longer --timeout or --max-seconds.`,
  ],
} as const;

/** What happened, without the way out. Undefined for a reason that is not about a call. */
export function describeFault(reason: string): string | undefined {
  return Object.hasOwn(ADVICE_2, reason) ? ADVICE_2[reason as keyof typeof ADVICE_2][0] : undefined;
}

/** Refusals that came after the model had worked. They are charged, and never sent again. */
export const SERVED_REFUSALS: readonly string[] = ['model-refused', 'filtered', 'prompt-cut'] satisfies ProviderFault[];

/** Refusals of one request, which it would get for ever and which say nothing of the next. */
export const FINAL_REFUSALS: readonly string[] = [...SERVED_REFUSALS, 'too-long', 'moderated'];

/** Refusals that pass, which --retry-refused waits out. */
export const PASSING_REFUSALS: readonly string[] = ['rate-limited', 'model-loading'] satisfies ProviderFault[];

/** Refusals that every further call of the campaign would get too. */
export const STOPS_CAMPAIGN: readonly string[] = [
  'unreachable',
  'redirect',
  'bad-key',
  'no-funds',
  'budget-exhausted',
  'model-loading',
  'forbidden',
  'unknown-model',
] satisfies ProviderFault[];
