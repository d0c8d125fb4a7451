// The words of an agent's request. Verification builds them again, so a version's words never change.
import type { Attempt, Policy } from '../../formats/run.ts';
import type { Task, Terms } from '../../formats/task.ts';
import { toFeedback } from '../prompt-2/feedback.ts';
import { exampleOf, labelled } from '../wording/checks.ts';

export const AGENT_PROMPT = 1;

/** `failed` is the attempt that a correction corrects. Only its feedback comes from beyond the public terms. */
export function agentRequest(task: Task, policy: Policy, failed?: Attempt): string {
  const { terms } = task;
  const sections = [
    `${terms.title}\n\n${terms.request.trim()}`,
    terms.requirements.length > 0 &&
      `Requirements:\n${terms.requirements.map(({ id, text }) => `- ${id}: ${text.trim()}`).join('\n')}`,
    terms.api && `The methods of the API object: ${terms.api.join(', ')}`,
    terms.examples.length > 0 &&
      (terms.setup.trim() ? labelled('Examples, each after', terms.setup.trim()) : 'Examples:'),
    ...terms.examples.map((check) => exampleOf(terms, check)),
    groundRules(terms),
    failed && feedbackOn(task, policy, failed),
  ];
  return `${sections.filter(Boolean).join('\n\n')}\n`;
}

function groundRules({ suite, editable, function: name }: Terms): string {
  return [
    'The project is in the current folder. Repair it there: the files that you leave are your answer.',
    suite ? 'Changes to its tests and their settings are not counted.' : `Only these count: ${editable.join(', ')}.`,
    name && `Keep the name and signature of ${name}.`,
    'There is no network.',
  ]
    .filter(Boolean)
    .join(' ');
}

function feedbackOn(task: Task, policy: Policy, { execution }: Attempt): string | null {
  if (!execution) return null;
  return `The folder already holds an earlier repair, which is to be corrected.\n\n${toFeedback(task, execution, policy.feedback)}`;
}
