import { formatReplacement } from '../../../shared/derive/reader-2/replace.ts';
import { allowanceOf, messagesFor, promptOf } from '../../../shared/derive/request.ts';
import { fewestTokensOf, SMALLEST_CONTEXT } from '../../../shared/derive/response/cut-prompt.ts';
import type { Policy } from '../../../shared/formats/run.ts';
import type { Task } from '../../../shared/formats/task.ts';
import { InputError } from '../system/errors.ts';
import { readListedContext } from './listing.ts';
import type { Wire } from './wire.ts';

const MOST_NAMED = 10;
const OR_AGENT = 'or let an agent work on the project, with --agent.';

/** Counts that are reached under the usual tokenizers, so that nothing is refused that could have fitted. */
interface Need {
  id: string;
  request: number;
  reply: number;
  /** What the shortest reply holds. */
  answer: string;
}

/** Refuses tasks on which the built-in repairer's first call would be wasted. It contacts nobody. */
export function assertAnswerable(tasks: Task[], policy: Policy): void {
  if (policy.agent) return;
  refuse(
    tasks
      .filter(({ terms }) => terms.editable.length === 0)
      .map(({ id }) => `${id}: it names no editable file, so the model would see no code.`),
    `List the files to repair as editable in task.toml, ${OR_AGENT}`,
  );
  const allowance = allowanceOf(policy);
  const tooLong = tasks.map((task) => needOf(task, policy)).filter(({ reply }) => reply > allowance);
  refuse(
    tooLong.map(
      ({ id, reply, answer }) =>
        `${id}: a reply with ${answer} takes at least ${reply} tokens, and the allowance is ${allowance}.`,
    ),
    `Raise --max-output-tokens, ${policy.prompt === 1 ? 'use --prompt 2, which asks for edits to large files, ' : ''}${OR_AGENT}`,
  );
}

/** Refuses tasks that cannot fit the model's context: the `stated` one, or else the one that its server lists. */
export async function assertFitsContext(
  tasks: Task[],
  policy: Policy,
  { wire, model, stated }: { wire: Wire; model: string; stated?: number },
): Promise<void> {
  if (policy.agent) return;
  const needs = tasks.map((task) => needOf(task, policy));
  const beyond = (size: number): Need[] => needs.filter(({ request, reply }) => request + reply > size);
  const context = stated ?? (beyond(SMALLEST_CONTEXT).length > 0 ? await readListedContext(wire, model) : undefined);
  if (context === undefined) return;
  const source = stated ? '--context-tokens states' : 'its server lists';
  refuse(
    beyond(context).map(
      ({ id, request, reply }) =>
        `${id}: the request and its reply take at least ${request + reply} tokens, and the model's context is ${context}, as ${source}.`,
    ),
    `Make fewer files editable, use a larger context, ${OR_AGENT}`,
  );
}

function needOf(task: Task, policy: Policy): Need {
  const { id, terms } = task;
  const request = fewestTokensOf(
    messagesFor({ task, policy, start: null })
      .map(({ content }) => content)
      .join('\n'),
  );
  if (promptOf(policy).asksForEdits(terms))
    return { id, request, reply: fewestTokensOf(formatReplacement('a', 'b')), answer: 'one edit' };
  const wholes = terms.editable.map((path) => ({
    reply: fewestTokensOf(terms.files[path] ?? ''),
    answer: `the whole of ${path}`,
  }));
  return { id, request, ...wholes.reduce((least, each) => (each.reply < least.reply ? each : least)) };
}

function refuse(faults: string[], wayOut: string): void {
  if (faults.length === 0) return;
  const more = faults.length > MOST_NAMED ? [`The same holds for ${faults.length - MOST_NAMED} more.`] : [];
  throw new InputError([...faults.slice(0, MOST_NAMED), ...more, `No call was made. ${wayOut}`].join('\n'));
}
