import { dialectOf } from '../../derive/dialects.ts';
import { messagesFor, PROMPTS, toChatBody } from '../../derive/request.ts';
import type { Message } from '../../derive/wording/message.ts';
import { canonicalJson } from '../../digest.ts';
import type { Attempt, Run, Transcript } from '../../formats/run.ts';
import { jsonIn } from '../../text.ts';
import { agreed, contradicted, type Finding, notDerived } from './findings.ts';
import { isRedactionOf, unlessRedacted } from './redaction.ts';

/** Builds a live attempt's request again. `messages` are given when they are the ones that were sent. */
export function deriveRequest(run: Run, request: string, failed?: Attempt): { finding: Finding; messages?: Message[] } {
  const { policy, provider, model } = run;
  const prompt = PROMPTS[policy.prompt];
  if (!prompt || !dialectOf(provider)) return { finding: notDerived('request', 'newer') };
  const messages = messagesFor(run, failed);
  const body = toChatBody(run, policy, messages);
  const expected = JSON.stringify(body);
  if (request === expected) return { finding: agreed('request'), messages };
  if (isRedactionOf(request, expected)) return { finding: notDerived('request', 'redacted'), messages };
  const [sent, built] = [jsonIn(request) ?? {}, body] as Record<string, unknown>[];
  const other = Object.keys({ ...built }).filter((key) => canonicalJson(sent?.[key]) !== canonicalJson(built?.[key]));
  const detail = `Its request is not the one that the task and the policy give: it has other ${other.join(', ') || 'fields'}.`;
  const examples = new Set(prompt.showsStart ? run.task.terms.examples.map(({ id }) => id) : []);
  const observed = run.start?.results.filter(({ id }) => examples.has(id));
  return { finding: unlessRedacted(contradicted('request', detail), [model, observed, failed?.execution]) };
}

/** A later verification asks nothing. It holds the requests and replies of the run that it follows. */
export function deriveCopy(exchange: Transcript, original: Transcript | undefined): Finding {
  if (!original) return notDerived('request', 'no-first-run');
  const isCopy = (['request', 'reply', 'replyFormat'] as const).every((key) => exchange[key] === original[key]);
  if (isCopy) return agreed('request');
  const detail = 'Its request or reply is not that of the run that it follows.';
  return unlessRedacted(contradicted('request', detail), [exchange, original]);
}
