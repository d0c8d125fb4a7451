import { html, type TemplateResult } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import * as z from 'zod/mini';
import type { Attempt, Run, Transcript } from '../../../shared/formats/run.ts';
import type { Column } from '../../data/columns.ts';
import '../../ui/pd-text.ts';
import { notice } from '../../ui/states.ts';
import { isFromModel } from '../../ui/status.ts';
import { visible } from '../../ui/visible.ts';
import './agent/pd-trajectory.ts';

const Request = z.object({ messages: z.array(z.object({ role: z.string(), content: z.string() })) });
const Reply = z.object({ choices: z.array(z.object({ message: z.object({ content: z.string() }) })) });

/** A provider's body may be anything. One that cannot be read is still shown, as its raw bytes. */
function read<T>(schema: z.ZodMiniType<T>, body: string | null): T | undefined {
  try {
    return schema.parse(JSON.parse(body ?? ''));
  } catch {
    return undefined;
  }
}

export function renderClaim(run: Run, { attempt }: Column): TemplateResult | string {
  const summary = attempt?.exchange?.summary;
  if (!summary) return '';
  return html`<figure class="claim stack tight">
    <figcaption class="small muted">
      <b>${isFromModel(run.origin) ? 'The model’s claim' : 'The reply’s claim'}</b>, in its own words. Nothing has checked it.
    </figcaption>
    <blockquote class="written prose">${visible(summary)}</blockquote>
  </figure>`;
}

function text(name: string, content: string): TemplateResult {
  return html`<pd-text class="block" name=${name} limit="20000" .text=${content}></pd-text>`;
}

function fold(title: string, content: unknown, isOpen = false): TemplateResult {
  return html`<details class="folded" ?open=${isOpen}><summary>${title}</summary><div class="stack">${content}</div></details>`;
}

/** Where a reply gave no patch, its words are all that there is to inspect, so they are expanded. */
function renderFolds({ request, reply, replyFormat }: Transcript, { kind, proposal }: Attempt): unknown[] {
  const messages = read(Request, request)?.messages ?? [];
  const feedback = kind === 'correction' ? messages.at(-1) : undefined;
  const words = replyFormat === 'text' ? undefined : read(Reply, reply)?.choices[0]?.message.content;
  const prompt = messages.map(
    ({ role, content }) =>
      html`<div class="stack tight"><b class="small muted">${visible(role, 40)}</b>${text('message.txt', content)}</div>`,
  );
  return [
    feedback && fold('The feedback that it was given', text('feedback.txt', feedback.content)),
    messages.length > 0 ? fold('The exact prompt', prompt) : '',
    words === undefined ? '' : fold('The reply', text('reply.txt', words), !proposal),
    request === null ? '' : fold('The raw request', text('request.json', request)),
    reply === null ? '' : fold('The raw reply', text('reply.txt', reply), !proposal && words === undefined),
  ];
}

/** The exact words of one attempt, each one click away. */
export function renderMessages(run: Run, { attempt }: Column): TemplateResult | string {
  if (!attempt) return '';
  const { agent } = run.policy;
  if (agent) return html`${keyed(attempt, html`<pd-trajectory .agent=${agent} .attempt=${attempt}></pd-trajectory>`)}`;
  const { exchange } = attempt;
  if (!exchange) {
    const why = `The prompt, feedback and reply of this attempt can echo hidden checks of ${run.task.id}, so they are sealed.`;
    return notice('plain', 'Withheld', visible(why), 'lock');
  }
  if (exchange.request === null && exchange.reply === null) return '';
  return html`<div class="card divided">${renderFolds(exchange, attempt)}</div>`;
}
