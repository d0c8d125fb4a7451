// Prompt 2. Verification builds each recorded request again, so these words and limits never change.
import type { Files } from '../../formats/common.ts';
import type { Execution } from '../../formats/result.ts';
import type { Terms } from '../../formats/task.ts';
import type { Message } from '../wording/message.ts';
import { describeChange } from './change.ts';
import { describeExamples } from './examples.ts';
import { describeReadOnly, fenced } from './files.ts';

/** In characters. A longer file takes much of the default allowance, and minutes of a local model. */
const LONGEST_WHOLE_FILE = 6000;

const EDIT_FORM = `\`\`\`
<<<<<<< SEARCH
lines of the file, copied exactly, and enough of them to match one place only
=======
the lines that replace them
>>>>>>> REPLACE
\`\`\``;

const OR_ASK =
  'If the repair depends on a fact that is given nowhere above, do not guess: write no code, and reply only with CLARIFY: and your question.';

export function asksForEdits({ editable, files }: Terms): boolean {
  return editable.some((path) => (files[path] ?? '').length > LONGEST_WHOLE_FILE);
}

/** The first request of every approach. Of `start`, only the results of public examples are read. */
export function firstMessages(terms: Terms, start: Execution | null): Message[] {
  return [toRequest(terms, {}, start, [`${OR_ASK}\nOtherwise say in one sentence what is wrong. ${replyForm(terms)}`])];
}

/** A correction holds the last proposal and its feedback only, so that it does not grow from one to the next. */
export function correctionMessages(terms: Terms, start: Execution | null, changed: Files, feedback: string): Message[] {
  const demand = `Say in one sentence what is still wrong. ${replyForm(terms)}`;
  // Edits must quote the files as they now stand, and large files are sent once.
  if (asksForEdits(terms)) return [toRequest(terms, changed, null, [describeChange(terms, changed), feedback, demand])];
  const isUnchanged = Object.keys(changed).length === 0;
  const blocks = terms.editable
    .filter((path) => isUnchanged || Object.hasOwn(changed, path))
    .map((path) => {
      const block = fenced(path, changed[path] ?? terms.files[path] ?? '');
      return terms.editable.length === 1 ? block : `FILE: ${path}\n${block}`;
    });
  const remark = isUnchanged ? 'That is the starting code, unchanged.\n\n' : '';
  return [
    ...firstMessages(terms, start),
    { role: 'assistant', content: blocks.join('\n\n') },
    { role: 'user', content: `${remark}${feedback}\n\n${demand}` },
  ];
}

function toRequest(terms: Terms, changed: Files, start: Execution | null, ending: string[]): Message {
  const files = { ...terms.files, ...changed };
  const request = terms.request.trim();
  const sections = [
    `Repair this code.\n\n${request.startsWith(terms.title) ? '' : `${terms.title}\n`}${request}`,
    terms.requirements.length > 0 &&
      `Requirements:\n${terms.requirements.map(({ id, text }) => `- ${id}: ${text.trim()}`).join('\n')}`,
    terms.api && `The methods of the API object: ${terms.api.join(', ')}`,
    ...describeReadOnly(terms),
    ...terms.editable.map((path) => `The code to repair, ${path}:\n${fenced(path, files[path] ?? '')}`),
    ...describeExamples(terms, start),
    terms.suite && "The project's tests will be run on your repair.",
    ...ending,
  ];
  return { role: 'user', content: sections.filter(Boolean).join('\n\n') };
}

function replyForm(terms: Terms): string {
  const { editable, function: name } = terms;
  const keep = name ? ` Keep the name and signature of ${name}.` : '';
  if (asksForEdits(terms)) {
    const label = `FILE: ${editable.length === 1 ? editable[0] : 'its path'}`;
    return `Then give edits, not whole files.${keep} Write each edit in this form:\n\n${label}\n${EDIT_FORM}`;
  }
  return editable.length === 1
    ? `Then give the whole repaired ${editable[0]} in one fenced code block, and stop.${keep}`
    : `Then, for each file that you change, give a line FILE: and its path, and the whole file in a fenced code block.${keep}`;
}
