import { agentName } from '../../formats/agent.ts';
import type { Runtime } from '../../formats/observation.ts';
import type { Plan } from '../../formats/run.ts';
import { plural } from '../../text.ts';
import type { Entrant } from './entrants.ts';
import { type Pairing, taskKey } from './task-results.ts';

const MOST_NAMED = 5;

export interface Difference {
  /** `subject` is what a comparison is about. A difference in any other group may explain the result by itself. */
  group: 'subject' | 'contracts' | 'policy' | 'runtime' | 'limits';
  aspect: string;
  a: string;
  b: string;
}

type Setting = [group: Difference['group'], aspect: string, read: (plan: Plan) => string | number | null];

const SETTINGS: Setting[] = [
  ['subject', 'provider', ({ provider }) => provider],
  ['subject', 'agent', ({ policy }) => (policy.agent ? agentName(policy.agent) : 'none')],
  ['policy', 'prompt template', ({ policy }) => policy.prompt],
  ['policy', 'temperature', ({ policy }) => policy.temperature],
  ['policy', 'thinking', ({ policy }) => policy.thinking],
  ['policy', 'reasoning effort', ({ policy }) => policy.reasoningEffort ?? null],
  ['limits', 'output tokens a call', ({ policy }) => policy.maxOutputTokens],
  ['limits', 'seconds a call', ({ policy }) => policy.timeoutSeconds],
  ['limits', 'calls a run', ({ policy }) => policy.agent?.limits.calls ?? null],
  ['limits', 'dollars a run', ({ policy }) => policy.agent?.limits.usd ?? null],
  ['limits', 'seconds a run', ({ policy }) => policy.agent?.limits.seconds ?? null],
  ['limits', 'cap on dollars', ({ caps }) => caps.usd],
  ['limits', 'cap on calls', ({ caps }) => caps.calls],
  ['limits', 'cap on tokens', ({ caps }) => caps.tokens],
  ['limits', 'cap on seconds', ({ caps }) => caps.seconds],
];
const FEEDBACK: Setting = ['policy', 'feedback', ({ policy }) => policy.feedback];

/** Everything in which two entrants differ. A check's limits are part of its contract. */
export function differencesBetween(a: Entrant, b: Entrant, pairing: Pairing): Difference[] {
  const aspects: Difference[] = [
    { group: 'subject', aspect: 'model', a: a.model, b: b.model },
    { group: 'subject', aspect: 'approach', a: describeApproach(a), b: describeApproach(b) },
    { group: 'subject', aspect: 'origin', a: a.origin, b: b.origin },
    ...contractAspects(pairing),
    ...settingAspects(a, b),
    ...repeatAspects(pairing),
    ...runtimeAspects(a, b, pairing),
  ];
  return aspects.filter((aspect) => aspect.a !== aspect.b);
}

function describeApproach({ approach, plan }: Pick<Entrant, 'approach' | 'plan'>): string {
  if (!plan || approach === 'single') return approach;
  const { samples, corrections } = plan.policy;
  return approach === 'sample'
    ? `sample: best of ${samples}, chosen by the hidden checks`
    : `correct: up to ${plural(corrections, 'correction')}`;
}

export function listNames(names: string[]): string {
  const rest = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ') + rest || 'none';
}

function contractAspects({ changed, unshared }: Pairing): Difference[] {
  const contracts = (side: 'a' | 'b'): string =>
    listNames(changed.map((task) => `${task.task} (${task[side].slice(0, 12)})`));
  return [
    { group: 'contracts', aspect: 'contracts', a: contracts('a'), b: contracts('b') },
    { group: 'contracts', aspect: 'tasks that the other lacks', a: listNames(unshared.a), b: listNames(unshared.b) },
  ];
}

function settingAspects(a: Entrant, b: Entrant): Difference[] {
  if (a.kind === 'baseline' || b.kind === 'baseline') return [];
  const [first, second] = [a.plan, b.plan];
  if (!first || !second) {
    const known = ({ plan, campaign }: Entrant): string => (plan ? 'recorded' : `no plan of ${campaign} is at hand`);
    return [{ group: 'policy', aspect: 'settings', a: known(a), b: known(b) }];
  }
  const bothCorrect = a.approach === 'correct' && b.approach === 'correct';
  return [...SETTINGS, ...(bothCorrect ? [FEEDBACK] : [])].map(([group, aspect, read]) => ({
    group,
    aspect,
    a: String(read(first) ?? 'not set'),
    b: String(read(second) ?? 'not set'),
  }));
}

function repeatAspects({ pairs }: Pairing): Difference[] {
  const uneven = pairs.filter(({ a, b }) => a.runs.length !== b.runs.length);
  const counts = (side: 'a' | 'b'): string =>
    listNames(uneven.map((pair) => `${pair.a.task}: ${pair[side].runs.length}`));
  return [{ group: 'policy', aspect: 'runs of a task', a: counts('a'), b: counts('b') }];
}

/** Compares what each run recorded, since a campaign can be resumed on another runtime than it planned. */
function runtimeAspects(a: Entrant, b: Entrant, { pairs }: Pairing): Difference[] {
  const [ofA, ofB] = [runtimesByTask(a), runtimesByTask(b)];
  const both = pairs.map((pair) => taskKey(pair.a)).filter((key) => ofA.has(key) && ofB.has(key));
  const describe = ({ plan }: Entrant, byTask: Map<string, Set<string>>): string => {
    const digests = [...new Set(both.flatMap((key) => [...(byTask.get(key) ?? [])]))].sort();
    const planned = plan?.runtimes.length ? ` (planned: ${plan.runtimes.map(describeRuntime).join('; ')})` : '';
    return listNames(digests) + planned;
  };
  const agrees = both.every((key) => `${[...(ofA.get(key) ?? [])].sort()}` === `${[...(ofB.get(key) ?? [])].sort()}`);
  if (agrees) return [];
  const [first, second] = [describe(a, ofA), describe(b, ofB)];
  return [
    { group: 'runtime', aspect: 'runtime', a: first, b: first === second ? `${second}, on other tasks` : second },
  ];
}

function runtimesByTask({ runs }: Entrant): Map<string, Set<string>> {
  const byTask = new Map<string, Set<string>>();
  for (const run of runs) {
    const runtime = run.effective?.runtime;
    if (runtime) byTask.set(taskKey(run), (byTask.get(taskKey(run)) ?? new Set<string>()).add(runtime));
  }
  return byTask;
}

/** Names every field of the digest, so that two runtimes that differ never read alike. */
function describeRuntime({ sandbox, python, engine, image, imageDigest, harness }: Runtime): string {
  const short = (digest: string): string => digest.replace(/^sha256:/, '').slice(0, 8);
  const imageName = [image, imageDigest && short(imageDigest)].filter(Boolean).join(' ');
  return [sandbox, engine, `Python ${python}`, imageName, `harness ${short(harness)}`].filter(Boolean).join(', ');
}
