import { utf8 } from '../digest.ts';
import type { Attempt, Policy } from '../formats/run.ts';
import type { Task } from '../formats/task.ts';
import { dialectOf } from './dialects.ts';
import type { Tokens } from './price.ts';
import { toFeedback } from './prompt-1/feedback.ts';
import { correctionMessages, firstMessages, type Message } from './prompt-1/prompt.ts';

export const DEFAULT_OUTPUT_TOKENS = 4096;
/** Room for what a server's chat template adds, such as a system prompt of its own. */
const TEMPLATE_TOKENS = 256;

/** `failed` is the attempt that a correction corrects. */
type Prompt = (task: Task, policy: Policy, failed?: Attempt) => Message[];

/** By `Policy.prompt`. Verification builds each recorded request again, so a version's words never change. */
export const PROMPTS: Partial<Record<number, Prompt>> = {
  1(task, policy, failed) {
    if (!failed?.execution || !failed.proposal) return firstMessages(task.terms);
    return correctionMessages(task.terms, failed.proposal.files, toFeedback(task, failed.execution, policy.feedback));
  },
};

export function messagesFor(task: Task, policy: Policy, failed?: Attempt): Message[] {
  const prompt = PROMPTS[policy.prompt];
  if (!prompt) throw new RangeError(`This version of patchdesk has no prompt ${policy.prompt}.`);
  return prompt(task, policy, failed);
}

/** The body of a request. The runner sends it, and verification builds it again from the run. */
export function toChatBody(
  { provider, model }: { provider: string | null; model: string },
  policy: Policy,
  messages: Message[],
): { model: string; messages: Message[] } {
  const dialect = dialectOf(provider);
  if (!dialect) throw new RangeError(`This version of patchdesk has no provider ${provider}.`);
  return {
    model,
    messages,
    [dialect.allowanceField]: allowanceOf(policy),
    ...(policy.temperature === null ? {} : { temperature: policy.temperature }),
    ...dialect.thinkingFields(policy),
  };
}

/** No tokenizer makes more than one token of a byte, so this holds for every model. Recorded reservations rest on it. */
export function worstTokens(messages: Message[], policy: Policy): Tokens {
  return { input: utf8(JSON.stringify(messages)).length + TEMPLATE_TOKENS, output: allowanceOf(policy) };
}

export function allowanceOf(policy: Policy): number {
  return policy.maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS;
}
