import { markdownBlock, markdownText } from '../../escape.ts';
import type { Change } from '../../formats/change.ts';
import { excerpt } from '../../text.ts';
import { analysisToMarkdown } from '../analysis.ts';
import { toMarkdownList } from '../export/suite-markdown.ts';
import { explainChange, nextStep } from './advice.ts';
import { changeFacts, changeLists, describeFailure } from './facts.ts';
import { headlineOf } from './headline.ts';
import { failuresOf, questionedEdits } from './tests.ts';

/** A job summary holds 1 MiB, and a comment on a pull request 65,536 characters. */
const SHOWN = { failures: 10, output: 1500, diff: 15_000, step: 6000 };

/** A change's verdict for a pull request. `facts` are further list items, already in Markdown. */
export function changeToMarkdown(change: Change, facts: string[] = []): string {
  const [explanation, edits, step] = [explainChange(change), questionedEdits(change), nextStep(change)];
  const items = changeFacts(change).map(([label, text]) => `${label}: ${markdownText(text)}`);
  const blocks = [
    `## ${markdownText(change.title)}`,
    `**${markdownText(headlineOf(change))}**`,
    explanation && toProse(explanation),
    ...toFailures(change),
    change.analysis && analysisToMarkdown(change.analysis),
    edits && `The edits to the tests:\n\n${markdownBlock(excerpt(edits, SHOWN.diff), 'diff')}`,
    ...changeLists(change).map(toMarkdownList),
    [...items, ...facts].map((item) => `- ${item}`).join('\n'),
    'The tests run in the same process as the change, and finite tests do not prove it correct. A person decides what to merge.',
    step && `**Next:** ${toProse(excerpt(step, SHOWN.step))}`,
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** The first line is a sentence. Any others are a log, or lines to paste. */
function toProse(text: string): string {
  const [first = '', ...rest] = text.split('\n');
  return markdownText(first) + (rest.length > 0 ? `\n\n${markdownBlock(rest.join('\n'), 'text')}` : '');
}

function toFailures(change: Change): string[] {
  const failures = failuresOf(change);
  const blocks = failures.slice(0, SHOWN.failures).map((failure) => {
    const said = failure.output ? `\n\n${markdownBlock(failure.output.slice(-SHOWN.output), 'text')}` : '';
    return markdownText(excerpt(describeFailure(failure), 400)) + said;
  });
  return failures.length > SHOWN.failures ? [...blocks, `And ${failures.length - SHOWN.failures} more.`] : blocks;
}
