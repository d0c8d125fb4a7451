import { markdownBlock, markdownText } from '../../escape.ts';
import type { Analysis } from '../../formats/analysis.ts';
import type { Execution } from '../../formats/result.ts';
import type { Attempt } from '../../formats/run.ts';
import type { Task } from '../../formats/task.ts';
import { excerpt } from '../../text.ts';
import { analysisToMarkdown } from '../analysis.ts';
import { OUTCOME_LABELS } from '../labels.ts';
import { reasonLabel } from '../reasons.ts';
import { describeSuiteVerdict, explainSuite, suiteFacts, suiteFailures, suiteLists } from '../suite.ts';
import { withoutAdvice } from '../without-advice.ts';

export type Checked = Pick<Attempt, 'outcome' | 'reason' | 'proposal' | 'execution' | 'exchange'>;

/** A job summary holds 1 MiB, and a comment on a pull request 65,536 characters. */
const SHOWN = { items: 25, failures: 10, diff: 15_000 };

/** A suite's verdict for a pull request. `facts` are further list items, already in Markdown. */
export function suiteToMarkdown(task: Task, start: Execution | null, checked: Checked, facts: string[]): string {
  const { outcome, reason, execution, proposal, exchange } = checked;
  const verdict = execution
    ? describeSuiteVerdict(execution, checked)
    : `${OUTCOME_LABELS[outcome]} (${reasonLabel(reason)}): no test ran.`;
  const explanation = execution ? explainSuite(task, start, execution) : withoutAdvice(exchange?.detail);
  const items = suiteFacts(task, execution, proposal).map(([label, text]) => `${label}: ${markdownText(text)}`);
  const blocks = [
    `## ${markdownText(task.terms.title)}`,
    `**${markdownText(verdict)}**`,
    explanation && (explanation.includes('\n') ? markdownBlock(explanation, 'text') : markdownText(explanation)),
    execution?.suite?.analysis && analysisToMarkdown(withoutInputs(execution.suite.analysis)),
    ...(execution ? suiteLists(task, start, execution).map(toMarkdownList) : []),
    ...(execution ? toFailures(task, start, execution) : []),
    [...items, ...facts].map((item) => `- ${item}`).join('\n'),
    proposal?.change?.patch && markdownBlock(excerpt(proposal.change.patch, SHOWN.diff), 'diff'),
    'The tests run in the same process as the patch, and finite tests do not prove it correct. A person decides what to merge.',
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** The inputs come from a task's tests, which are hidden. */
function withoutInputs(analysis: Analysis): Analysis {
  return {
    ...analysis,
    changes: analysis.changes.map((change) => ({
      ...change,
      difference: undefined,
      inputs: undefined,
      note: undefined,
    })),
  };
}

export function toMarkdownList([label, items]: [string, string[]]): string {
  const lines = items.slice(0, SHOWN.items).map((item) => `- ${markdownText(excerpt(item, 200))}`);
  if (items.length > SHOWN.items) lines.push(`- and ${items.length - SHOWN.items} more`);
  return `**${label} (${items.length})**\n\n${lines.join('\n')}`;
}

/** A task's tests are hidden, so what they said is not quoted. */
function toFailures(task: Task, start: Execution | null, execution: Execution): string[] {
  const calls = execution.results.slice(0, task.terms.outline.length).filter(({ status }) => status !== 'passed');
  const failures = [...calls, ...suiteFailures(task, start, execution)];
  const blocks = failures
    .slice(0, SHOWN.failures)
    .map(({ id, reason }) => `${markdownText(excerpt(id, 200))}: ${reasonLabel(reason)}`);
  const more = failures.length > SHOWN.failures ? [`And ${failures.length - SHOWN.failures} more.`] : [];
  return failures.length > 0 ? [`**Not passed (${failures.length})**`, ...blocks, ...more] : [];
}
