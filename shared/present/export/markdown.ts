import { markdownBlock, markdownText } from '../../escape.ts';
import { agentName } from '../../formats/agent.ts';
import type { Execution } from '../../formats/result.ts';
import type { Attempt, Run } from '../../formats/run.ts';
import type { Task } from '../../formats/task.ts';
import { changesBetween, countPassed, selectAttempt } from '../../judge/outcome.ts';
import { plural } from '../../text.ts';
import { describeConverted } from '../converted.ts';
import { approachLabel, ORIGIN_LABELS, OUTCOME_LABELS } from '../labels.ts';
import { reasonLabel } from '../reasons.ts';
import { describeRemoved, removedBy } from '../removed.ts';
import { withoutAdvice } from '../without-advice.ts';
import { diffFiles } from './patch.ts';
import { type Checked, suiteToMarkdown } from './suite-markdown.ts';

/** A run's summary for a pull request. It names checks by id, and shows no input or expected value. */
export function toMarkdown(run: Run, { bundle, attempt }: { bundle?: string; attempt?: Attempt } = {}): string {
  const { agent } = run.policy;
  const shown = attempt ?? selectAttempt(run.attempts);
  const choice = run.policy.approach === 'sample' ? ', chosen by the hidden checks' : '';
  const approach = approachLabel(run.policy.approach, run.policy) + choice;
  return checkedToMarkdown(run.task, run.start, shown, [
    `Origin: ${ORIGIN_LABELS[run.origin]}, ${markdownText(run.model)}${agent ? `, through the agent ${markdownText(agentName(agent))}` : ''}`,
    `Attempt ${shown.number} of ${run.attempts.length} (${approach}); stopped: ${reasonLabel(run.stop)}`,
    `Run: \`${run.id}\``,
    ...(bundle ? [`Bundle: \`${bundle}\``] : []),
  ]);
}

/** The same for any checked patch. `facts` are list items, already in Markdown. */
export function checkedToMarkdown(task: Task, start: Execution | null, checked: Checked, facts: string[] = []): string {
  if (task.terms.suite) return suiteToMarkdown(task, start, checked, facts);
  const { outcome, reason, execution, proposal, exchange } = checked;
  const { recovered, broke } = changesBetween(start, execution);
  const total = task.terms.outline.length;
  const finding = execution
    ? `${countPassed(execution)} of ${total} checks passed${start ? `; the starting code passed ${countPassed(start)}` : ''}.`
    : `No check ran: ${markdownText(withoutAdvice(exchange?.detail) ?? reasonLabel(reason))}`;
  const diff = diffFiles(task.terms.files, proposal?.files ?? {});
  const removed = describeRemoved(removedBy(task.terms, proposal));
  const items = [
    `Task: ${markdownText(task.id)}, contract \`${task.contract.slice(0, 12)}\``,
    ...(execution ? [`Sandbox: ${execution.runtime.sandbox}, Python ${markdownText(execution.runtime.python)}`] : []),
    ...facts,
    ...(recovered.length > 0 ? [`Fixed: ${markdownText(recovered.join(', '))}`] : []),
  ];
  const blocks = [
    `## ${markdownText(task.terms.title)}`,
    `**${OUTCOME_LABELS[outcome]}** (${outcome}). ${finding}`,
    describeConverted(task.terms),
    broke.length > 0 &&
      `> **This patch breaks ${plural(broke.length, 'check')} that passed:** ${markdownText(broke.join(', '))}`,
    removed && `> **This patch removes definitions:** ${markdownText(removed)}`,
    items.map((item) => `- ${item}`).join('\n'),
    execution && failureTable(execution),
    exchange?.summary && `The model's own claim, which nothing has checked: ${markdownText(exchange.summary)}`,
    exchange?.question && `The model asks: ${markdownText(exchange.question)}`,
    diff && markdownBlock(diff, 'diff'),
    'Finite checks do not prove a patch correct. A person decides what to merge.',
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function failureTable({ results }: Execution): string {
  const rows = results
    .filter(({ status }) => status !== 'passed')
    .map(({ id, status, reason }) => `| ${markdownText(id)} | ${status} | ${reasonLabel(reason)} |`);
  return rows.length === 0 ? '' : ['| check | status | reason |', '| --- | --- | --- |', ...rows].join('\n');
}
