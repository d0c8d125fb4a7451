import { utf8 } from '../digest.ts';
import type { Files } from '../formats/common.ts';
import type { Execution } from '../formats/result.ts';
import type { Attempt, Policy, Run } from '../formats/run.ts';
import type { Task, Terms } from '../formats/task.ts';
import { dialectOf } from './dialects.ts';
import type { Tokens } from './price.ts';
import * as prompt1 from './prompt-1/prompt.ts';
import { toFeedback as feedback2 } from './prompt-2/feedback.ts';
import * as prompt2 from './prompt-2/prompt.ts';
import { toFeedback as feedback1 } from './wording/feedback.ts';
import type { Message } from './wording/message.ts';

export const DEFAULT_OUTPUT_TOKENS = 4096;
/** Room for what a server's chat template adds, such as a system prompt of its own. */
const TEMPLATE_TOKENS = 256;

export const LATEST_PROMPT = 2;

/** The parts of a run that its requests follow from. */
type Basis = Pick<Run, 'task' | 'policy' | 'start'>;
/** What a correction is told of the attempt that it corrects. */
type Correction = { files: Files; feedback: string };

interface Prompt {
  messages(terms: Terms, start: Execution | null, correction?: Correction): Message[];
  feedback(task: Task, execution: Execution, mode: Policy['feedback']): string;
  /** Whether a request tells what the starting code does on the public examples. */
  showsStart: boolean;
  asksForEdits(terms: Terms): boolean;
}

/** By `Policy.prompt`. Verification builds each recorded request again, so a version's words never change. */
export const PROMPTS: Partial<Record<number, Prompt>> = {
  1: {
    messages: (terms, _start, last) =>
      last ? prompt1.correctionMessages(terms, last.files, last.feedback) : prompt1.firstMessages(terms),
    feedback: feedback1,
    showsStart: false,
    asksForEdits: () => false,
  },
  2: {
    messages: (terms, start, last) =>
      last ? prompt2.correctionMessages(terms, start, last.files, last.feedback) : prompt2.firstMessages(terms, start),
    feedback: feedback2,
    showsStart: true,
    asksForEdits: prompt2.asksForEdits,
  },
};

export function promptOf({ prompt: version }: Pick<Policy, 'prompt'>): Prompt {
  const prompt = PROMPTS[version];
  if (!prompt) throw new RangeError(`This version of patchdesk has no prompt ${version}.`);
  return prompt;
}

/** `failed` is the attempt that a correction corrects. */
export function messagesFor({ task, policy, start }: Basis, failed?: Attempt): Message[] {
  const { messages, feedback } = promptOf(policy);
  if (!failed?.execution || !failed.proposal) return messages(task.terms, start);
  const { files } = failed.proposal;
  return messages(task.terms, start, { files, feedback: feedback(task, failed.execution, policy.feedback) });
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
