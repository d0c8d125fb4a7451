import * as z from 'zod';
import { groupBy } from '../../../shared/collections.ts';
import { plural } from '../../../shared/text.ts';
import { publicModelName } from '../metering/endpoint.ts';
import { notify } from '../system/events.ts';
import { parseRecords } from '../system/json-lines.ts';
import type { LoadedTask } from '../tasks/load.ts';
import type { RecordedOrders } from './proposer.ts';

const Prediction = z.object({
  instance_id: z.string().trim(),
  model_name_or_path: z.string().nullish(),
  model_patch: z.string().nullish(),
});

/** Inside a JSON string the quotes would be escaped, so this finds only a field. */
export function holdsPredictions(text: string): boolean {
  return /(?<!\\)"model_(patch|name_or_path)"\s*:/.test(text) && !/(?<!\\)"task(_id)?"\s*:/.test(text);
}

/**
 * Reads SWE-bench's predictions. Each model gets a run of every task, with no answer where it predicted nothing.
 * As in the benchmark's harness, other instances are skipped, and the last prediction for an instance counts.
 * Runs come in the file's order, and those with no answer follow.
 */
export function readPredictions(path: string, text: string, tasks: LoadedTask[], unnamed: string): RecordedOrders {
  const all = parseRecords(path, text, 'instance_id', { schema: Prediction, read: (prediction) => prediction });
  const byId = new Map(tasks.map((loaded) => [loaded.task.id, loaded]));
  const wanted = all.filter(({ instance_id }) => byId.has(instance_id));
  const named = wanted.map(({ instance_id, model_name_or_path, model_patch }) => ({
    loaded: byId.get(instance_id) as LoadedTask,
    model: publicModelName(model_name_or_path || unnamed),
    answers: [{ patch: model_patch ?? '' }],
  }));
  // A map keeps the first place of a key, and its last value.
  const given = [...new Map(named.map((order) => [`${order.loaded.task.id} ${order.model}`, order])).values()];
  const unanswered = [...groupBy(named, ({ model }) => model)].flatMap(([model, orders]) => {
    const answered = new Set(orders.map(({ loaded }) => loaded));
    const [repeated, absent] = [orders.length - answered.size, tasks.filter((loaded) => !answered.has(loaded))];
    if (repeated > 0)
      notify(`${model}: ${plural(repeated, 'prediction')} gave way to a later one for the same instance.`);
    if (absent.length > 0)
      notify(`${model} has no prediction for ${plural(absent.length, 'task')}. Each counts as unsolved.`);
    return absent.map((loaded) => ({ loaded, model, answers: [] }));
  });
  return { orders: [...given, ...unanswered], skipped: all.length - wanted.length };
}
