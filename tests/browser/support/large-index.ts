import { hash } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { Entry, RunEntry } from '../../../shared/evidence/index/format.ts';
import type { Signer } from '../../../shared/evidence/signature.ts';
import { scratch } from '../../support/cli.ts';
import { rewriteIndex } from '../../support/forge.ts';

const CAMPAIGN_RUNS = 1000;
const TASKS = 200;
const MODELS = 5;

/** Older campaigns, each with its plan, whose runs repeat the summaries of the given ones under other names. */
function toCopies(entries: Entry[], total: number): Entry[] {
  const count = total - entries.filter((entry) => entry.kind === 'run' && !entry.again).length;
  const samples = entries.filter((each): each is RunEntry => each.kind === 'run' && each.state === 'published');
  const planned = entries.find((entry) => entry.kind === 'plan');
  if (!planned) throw new Error('The evidence has no campaign to repeat.');
  const copies: Entry[] = [];
  for (let first = 0; first < count; first += CAMPAIGN_RUNS) {
    const campaign = `copies-${first}`;
    const runs: RunEntry[] = [];
    for (let number = first; number < Math.min(count, first + CAMPAIGN_RUNS); number++) {
      const sample = samples[number % samples.length] as RunEntry;
      const [id, task, model] = [`copy-${number}`, `task-${number % TASKS}`, `model-${number % MODELS}`];
      const finishedAt = new Date(Date.parse(planned.at) - (count - number + 3600) * 1000).toISOString();
      const summary = { ...sample.summary, id, campaign, task, model, contract: hash('sha256', task), finishedAt };
      runs.push({ ...sample, bundle: hash('sha256', id), summary });
    }
    const slots = runs.map(({ summary: { id, task, contract, model } }) => ({ id, task, contract, model }));
    copies.push({ ...planned, plan: { ...planned.plan, id: campaign, runs: slots } }, ...runs);
  }
  return copies;
}

/**
 * A copy of some evidence whose signed index lists `total` runs. A list reads nothing but the index, so only the
 * original runs have bundles: ten thousand of those take longer to write than all the other tests take to run.
 */
export async function withLargeIndex(evidence: string, total: number, signer: Signer): Promise<string> {
  const large = join(scratch(), 'evidence');
  cpSync(evidence, large, { recursive: true });
  await rewriteIndex(large, (entries) => [...toCopies(entries, total), ...entries], signer);
  return large;
}
