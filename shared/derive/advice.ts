const NOT_AGAIN = 'It stays charged and is not sent again.';

/** For each way in which a call gives no answer: what happened, and the way out. */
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
} as const satisfies Record<string, readonly [string, string]>;

export type ProviderFault = keyof typeof ADVICE;

/** Refusals that every further call of the campaign would get too. */
export const STOPS_CAMPAIGN: readonly string[] = [
  'unreachable',
  'redirect',
  'bad-key',
  'no-funds',
  'forbidden',
  'unknown-model',
] satisfies ProviderFault[];
