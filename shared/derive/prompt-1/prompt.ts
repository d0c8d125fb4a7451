// Prompt 1. Verification builds each recorded request again, so these words never change.
import { fencedBlock } from '../../escape.ts';
import type { Files } from '../../formats/common.ts';
import type { Terms } from '../../formats/task.ts';
import { exampleOf, labelled } from '../wording/checks.ts';
import type { Message } from '../wording/message.ts';

/** The first request of every approach. It takes the terms alone, so nothing hidden is within its reach. */
export function firstMessages(terms: Terms): Message[] {
  const readOnly = Object.keys(terms.files).filter((path) => !terms.editable.includes(path));
  const sections = [
    `Repair this Python code.\n\n${terms.title}\n${terms.request.trim()}`,
    terms.requirements.length > 0 &&
      `Requirements:\n${terms.requirements.map(({ id, text }) => `- ${id}: ${text.trim()}`).join('\n')}`,
    terms.api && `The methods of the API object: ${terms.api.join(', ')}`,
    terms.examples.length > 0 && examplesOf(terms),
    ...readOnly.sort().map((path) => `${path}, which cannot be changed:\n${fenced(path, terms.files[path] ?? '')}`),
    terms.binary && `Binary files of the project, which are not shown: ${Object.keys(terms.binary).sort().join(', ')}`,
    ...terms.editable.map((path) => `The code to repair, ${path}:\n${fenced(path, terms.files[path] ?? '')}`),
    `${replyFormat(terms)}\nOnly if a fact that the repair depends on is missing, reply instead with CLARIFY: and your question.`,
  ];
  return [{ role: 'user', content: sections.filter(Boolean).join('\n\n') }];
}

/**
 * A correction holds the last proposal and its feedback only, so that a request does not grow from one correction to
 * the next. The proposal is shown as the files that were checked, without the reasoning or the diff that led to them.
 */
export function correctionMessages(terms: Terms, changed: Files, feedback: string): Message[] {
  const paths = terms.editable.filter((path) => path in changed || Object.keys(changed).length === 0);
  const blocks = paths.map((path) => {
    const block = fenced(path, changed[path] ?? terms.files[path] ?? '');
    return terms.editable.length === 1 ? block : `FILE: ${path}\n${block}`;
  });
  return [
    ...firstMessages(terms),
    { role: 'assistant', content: blocks.join('\n\n') },
    { role: 'user', content: `${feedback}\n\nCorrect the code. ${replyFormat(terms)}` },
  ];
}

function examplesOf(terms: Terms): string {
  const setup = terms.setup.trim();
  const heading = setup ? labelled('Examples, each after', setup) : 'Examples:';
  return [heading, ...terms.examples.map((check) => exampleOf(terms, check))].join('\n\n');
}

function replyFormat({ editable, function: name }: Terms): string {
  const shape =
    editable.length === 1
      ? `Reply with the whole repaired ${editable[0]} in one fenced code block.`
      : 'For each file that you change, reply with a line FILE: and its path, then the whole file in a fenced code block.';
  return name ? `${shape} Keep the name and signature of ${name}.` : shape;
}

/** Unlike `markdownBlock`, it escapes nothing: the model has to see the source as it is. */
function fenced(path: string, text: string): string {
  return fencedBlock(text, path.endsWith('.py') ? 'python' : '');
}
