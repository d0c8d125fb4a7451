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
 */
export function readPredictions(path: string, text: string, tasks: LoadedTask[], unnamed: string): RecordedOrders {
  const all = parseRecords(path, text, 'instance_id', { schema: Prediction, read: (prediction) => prediction });
  const ids = new Set(tasks.map(({ task }) => task.id));
  const wanted = all.filter(({ instance_id }) => ids.has(instance_id));
  const byModel = groupBy(wanted, ({ model_name_or_path }) => publicModelName(model_name_or_path || unnamed));
  const orders = [...byModel].flatMap(([model, predictions]) => {
    const patches = new Map(predictions.map(({ instance_id, model_patch }) => [instance_id, model_patch ?? '']));
    const [repeated, absent] = [predictions.length - patches.size, ids.size - patches.size];
    if (repeated > 0)
      notify(`${model}: ${plural(repeated, 'prediction')} gave way to a later one for the same instance.`);
    if (absent > 0) notify(`${model} has no prediction for ${plural(absent, 'task')}. Each counts as unsolved.`);
    return tasks.map((loaded) => {
      const patch = patches.get(loaded.task.id);
      return { loaded, model, answers: patch === undefined ? [] : [{ patch }] };
    });
  });
  return { orders, skipped: all.length - wanted.length };
}
