import * as z from 'zod';
import { jsonIn } from '../../../../shared/text.ts';
import { InputError } from '../../system/errors.ts';
import { parseRecords, readRecords } from '../../system/json-lines.ts';
import { readText } from '../../system/text.ts';

/** Someone else's verdicts. Where the file lists only what was resolved, every other task is unresolved. */
export interface Published {
  verdicts: Map<string, boolean>;
  otherwise?: false;
}

const Ids = z.array(z.string());
const Verdict = z.object({ instance_id: z.string().trim(), resolved: z.boolean('must be true or false') });
const HarnessReport = z.object({ resolved_ids: Ids, submitted_ids: Ids.optional(), incomplete_ids: Ids.default([]) });
/** results.json of the leaderboard's submissions, or a plain list. */
const ResolvedList = z.union([Ids.min(1), z.object({ resolved: Ids }).transform(({ resolved }) => resolved)]);

/** Reads the harness's report, a list of resolved ids, or a verdict for each instance. */
export function readPublished(path: string): Published {
  const text = readText(path);
  const json = jsonIn(text);
  const report = HarnessReport.safeParse(json).data;
  const resolved = report?.resolved_ids ?? ResolvedList.safeParse(json).data;
  if (!resolved) return { verdicts: readVerdicts(path, text, json) };
  const others = [...(report?.submitted_ids ?? []), ...(report?.incomplete_ids ?? [])];
  const verdicts = new Map([...others.map((id) => [id, false] as const), ...resolved.map((id) => [id, true] as const)]);
  return { verdicts, ...(!report?.submitted_ids && { otherwise: false }) };
}

function readVerdicts(path: string, text: string, json: unknown): Map<string, boolean> {
  const verdicts = new Map<string, boolean>();
  const reader = {
    schema: Verdict,
    read(verdict: z.infer<typeof Verdict>): object | string {
      if (verdicts.get(verdict.instance_id) === !verdict.resolved) return `${verdict.instance_id} has two verdicts.`;
      verdicts.set(verdict.instance_id, verdict.resolved);
      return verdict;
    },
  };
  const byId = z.record(z.string(), z.union([z.boolean(), z.null(), z.number()])).safeParse(json).data;
  const records = Object.entries(byId ?? {}).map(([instance_id, resolved]) => ({ instance_id, resolved }));
  if (byId) readRecords(path, records, reader);
  else parseRecords(path, text, 'instance_id', reader);
  if (verdicts.size === 0) throw new InputError(`${path} holds no verdict.`);
  return verdicts;
}
