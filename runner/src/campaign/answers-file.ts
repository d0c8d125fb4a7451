import * as z from 'zod';
import { excerpt, plural } from '../../../shared/text.ts';
import { InputError, messageOf } from '../errors.ts';
import { readText } from '../input/text.ts';
import { publicModelName } from '../models/endpoint.ts';
import { knownKeys } from '../models/keys.ts';
import { toScrub } from '../models/scrub.ts';
import type { Answer } from '../proposal/read.ts';
import type { Order } from './plan.ts';
import type { Selection } from './select.ts';

const MOST_PROBLEMS = 10;
const ANSWER_FIELDS = ['reply', 'replies', 'source', 'solution', 'completion'] as const;

const Text = z.string('must be text').nullish();
const Line = z.object(
  {
    task: Text,
    task_id: Text,
    model: Text,
    reply: Text,
    replies: z.array(z.string('must be text'), 'must be a list of texts').min(1, 'must not be empty').nullish(),
    source: Text,
    solution: Text,
    completion: Text,
  },
  'must be a JSON object',
);

interface Entry {
  line: number;
  task: string;
  model: string | undefined;
  answers: Answer[];
}

/** Reads a whole answers file before anything runs, and gives its runs in the file's order. */
export function readAnswers(
  path: string,
  selection: Selection,
  model: string,
): { orders: Required<Order>[]; skipped: number } {
  const byId = new Map(selection.chosen.map((loaded) => [loaded.task.id, loaded]));
  const orders: Required<Order>[] = [];
  const problems: string[] = [];
  let skipped = 0;
  for (const entry of readEntries(path)) {
    if ('problem' in entry) {
      problems.push(`${path}, line ${entry.line}: ${entry.problem}`);
      continue;
    }
    const ids = idsFor(entry.task);
    const loaded = ids.map((id) => byId.get(id)).find(Boolean);
    if (loaded) orders.push({ loaded, model: publicModelName(entry.model || model), answers: entry.answers });
    else if (ids.some(selection.isLeftOut)) skipped++;
    else {
      const problem = `task "${excerpt(entry.task, 80)}" is not among the tasks given. Add its folder, or correct the name.`;
      problems.push(`${path}, line ${entry.line}: ${problem}`);
    }
  }
  if (problems.length > 0) {
    const more =
      problems.length > MOST_PROBLEMS ? [`and ${plural(problems.length - MOST_PROBLEMS, 'more line')}.`] : [];
    throw new InputError([...problems.slice(0, MOST_PROBLEMS), ...more, 'Nothing was run.'].join('\n'));
  }
  if (orders.length === 0) {
    throw new InputError(`${path} holds no answer${skipped > 0 ? ' for the tasks given' : ''}. Nothing was run.`);
  }
  return { orders, skipped };
}

/** HumanEval's problem N is `HumanEval/N` in some files and `Python/N` in others. Its folder is `Python-N`. */
function idsFor(name: string): string[] {
  return [...new Set([name, name.replace(/^HumanEval[/_-](\d+)$/, 'Python-$1').replaceAll('/', '-')])];
}

function* readEntries(path: string): Generator<Entry | { line: number; problem: string }> {
  const lines = toScrub(knownKeys())(readText(path)).split('\n');
  for (const [index, text] of lines.entries()) {
    if (text.trim() === '') continue;
    const entry = toEntry(text);
    yield typeof entry === 'string' ? { line: index + 1, problem: entry } : { line: index + 1, ...entry };
  }
}

/** Gives the entry, or what is wrong with the line. */
function toEntry(text: string): Omit<Entry, 'line'> | string {
  let json: unknown;
  try {
    // Files that were joined end to end have a byte order mark at each seam.
    json = JSON.parse(text.replace(/^\ufeff/, ''));
  } catch (error) {
    return `not JSON (${excerpt(messageOf(error), 120)}). Write one JSON object on each line.`;
  }
  const parsed = Line.safeParse(json);
  if (!parsed.success) {
    return parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the line'} ${message}.`).join(' ');
  }
  const line = parsed.data;
  const task = line.task ?? line.task_id;
  if (!task) return 'names no task. Add "task" or "task_id".';
  const given = ANSWER_FIELDS.filter((field) => line[field] !== undefined && line[field] !== null);
  if (given.length !== 1) {
    const found = given.length === 0 ? 'holds no answer' : `holds ${given.join(' and ')}`;
    return `${found}. Give exactly one of ${ANSWER_FIELDS.join(', ')}.`;
  }
  return { task, model: line.model ?? undefined, answers: answersIn(line) };
}

function answersIn({ reply, replies, source, solution, completion }: z.infer<typeof Line>): Answer[] {
  if (replies) return replies.map((each) => ({ reply: each }));
  if (typeof reply === 'string') return [{ reply }];
  return typeof completion === 'string' ? [{ completion }] : [{ source: source ?? solution ?? '' }];
}
