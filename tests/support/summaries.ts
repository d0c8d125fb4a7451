import { createHash } from 'node:crypto';
import type { Outcome } from '../../shared/formats/result.ts';
import type { AttemptSummary, Plan, RunSummary } from '../../shared/formats/run.ts';
import { toEntrants } from '../../shared/present/statistics/entrants.ts';

export const contractOf = (name: string) => createHash('sha256').update(name).digest('hex');

export function attempt(outcome: Outcome, more: Partial<AttemptSummary> = {}): AttemptSummary {
  return { outcome, reason: 'test', passed: outcome === 'passed' ? 4 : 0, total: 4, ...more };
}

/** `null` is a planned run with no record. */
type Sketch = Outcome | null | (Partial<RunSummary> & { outcome: Outcome });

/** A campaign's plan and summaries. The run at each index is of the task `tINDEX`, unless it names another. */
export function campaignOf(
  id: string,
  sketches: Sketch[],
  { policy, ...rest }: Partial<Omit<Plan, 'policy'>> & { policy?: Partial<Plan['policy']> } = {},
) {
  const all = sketches.map((sketch, index): RunSummary => {
    const given = typeof sketch === 'string' ? { outcome: sketch } : (sketch ?? { outcome: 'not-run' as const });
    const task = given.task ?? `t${index}`;
    return {
      id: `${id}-${index}`,
      campaign: id,
      task,
      title: task,
      contract: contractOf(task),
      origin: rest.origin ?? 'live',
      model: 'model',
      approach: policy?.approach ?? 'single',
      stop: 'done',
      selected: 1,
      attempts: [attempt(given.outcome)],
      runtime: 'aaaaaaaaaaaa',
      calls: 1,
      unmetered: 0,
      tokens: { input: 100, output: 10 },
      usd: '0.1',
      ms: 1000,
      finishedAt: '2026-01-01T00:01:00.000Z',
      ...given,
    };
  });
  const plan: Plan = {
    id,
    createdAt: '2026-01-01T00:00:00.000Z',
    origin: 'live',
    provider: 'local',
    policy: {
      approach: 'single',
      samples: 1,
      corrections: 0,
      feedback: 'exceptions',
      maxOutputTokens: 512,
      temperature: 0,
      thinking: null,
      timeoutSeconds: 60,
      prompt: 1,
      ...policy,
    },
    runtimes: [],
    caps: { usd: null, calls: null, tokens: null, seconds: null },
    price: null,
    runs: all.map(({ id, task, contract, model }) => ({ id, task, contract, model })),
    ...rest,
  };
  return { plan, runs: all.filter((_, index) => sketches[index] !== null) };
}

export function entrantsOf(...campaigns: ReturnType<typeof campaignOf>[]) {
  return toEntrants(
    campaigns.map(({ plan }) => plan),
    campaigns.flatMap(({ runs }) => runs),
  );
}

export const times = <T>(count: number, value: T): T[] => Array(count).fill(value);
