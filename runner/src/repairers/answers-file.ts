import * as z from 'zod';
import type { Submission } from '../../../shared/derive/readers.ts';
import { excerpt } from '../../../shared/text.ts';
import { publicModelName } from '../metering/endpoint.ts';
import { knownKeys } from '../metering/keys.ts';
import { InputError } from '../system/errors.ts';
import { parseJsonLines } from '../system/json-lines.ts';
import { suggestNearest } from '../system/nearest.ts';
import { toScrub } from '../system/secrets.ts';
import { readText } from '../system/text.ts';
import type { Selection } from '../tasks/resolve.ts';
import { holdsPredictions, readPredictions } from './predictions.ts';
import type { Order, RecordedOrders } from './proposer.ts';

const ANSWER_FIELDS = ['reply', 'replies', 'source', 'solution', 'completion', 'patch'] as const;

const Text = z.string().nullish();
const Line = z.object({
  task: Text,
  task_id: Text,
  model: Text,
  reply: Text,
  replies: z.array(z.string()).min(1, 'must not be empty').nullish(),
  source: Text,
  solution: Text,
  completion: Text,
  patch: Text,
});
type Line = z.infer<typeof Line>;

/** Reads a whole answers file before anything runs, and returns its runs. */
export function readAnswers(path: string, selection: Selection, model: string): RecordedOrders {
  const text = toScrub(knownKeys())(readText(path));
  const read = holdsPredictions(text)
    ? readPredictions(path, text, selection.chosen, model)
    : readLines(path, text, selection, model);
  if (read.orders.length > 0) return read;
  throw new InputError(`${path} holds no answer${read.skipped > 0 ? ' for the tasks given' : ''}. Nothing was run.`);
}

function readLines(path: string, text: string, selection: Selection, model: string): RecordedOrders {
  const byId = new Map(selection.chosen.map((loaded) => [loaded.task.id, loaded]));
  const read = (line: Line): Required<Order>[] | string => {
    const task = (line.task ?? line.task_id)?.trim().normalize();
    if (!task) return 'names no task. Add "task" or "task_id".';
    const answers = answersIn(line);
    if (typeof answers === 'string') return answers;
    const ids = idsFor(task);
    const loaded = ids.map((id) => byId.get(id)).find(Boolean);
    if (loaded) return [{ loaded, model: publicModelName(line.model || model), answers }];
    if (ids.some(selection.isLeftOut)) return [];
    const advice = suggestNearest(task, [...byId.keys()]) || ' Add its folder, or correct the name.';
    return `task "${excerpt(task, 80)}" is not among the tasks given.${advice}`;
  };
  const lines = parseJsonLines(path, text, { schema: Line, read });
  const orders = lines.flat();
  return { orders, skipped: lines.length - orders.length };
}

/** HumanEval's problem N is `HumanEval/N` in some files and `Python/N` in others. Its folder is `Python-N`. */
function idsFor(name: string): string[] {
  return [...new Set([name, name.replace(/^HumanEval[/_-](\d+)$/, 'Python-$1').replaceAll('/', '-')])];
}

/** Returns the line's answers, or what is wrong with it. */
function answersIn(line: Line): Submission[] | string {
  const given = ANSWER_FIELDS.filter((field) => line[field] !== undefined && line[field] !== null);
  if (given.length !== 1) {
    const found = given.length === 0 ? 'holds no answer' : `holds ${given.join(' and ')}`;
    return `${found}. Give exactly one of ${ANSWER_FIELDS.join(', ')}.`;
  }
  const { reply, replies, source, solution, completion, patch } = line;
  if (typeof patch === 'string') return [{ patch }];
  if (replies) return replies.map((each) => ({ reply: each }));
  if (typeof reply === 'string') return [{ reply }];
  return typeof completion === 'string' ? [{ completion }] : [{ source: source ?? solution ?? '' }];
}
