import { ELSEWHERE } from '../../derive/dialects.ts';
import { callsServer, isUnseen, kindOfAttempt, NO_MORE_ANSWERS, stoppingReason } from '../../derive/policy.ts';
import { isSameJson } from '../../digest.ts';
import type { AgentPolicy } from '../../formats/agent.ts';
import type { AttemptSummary, Plan, Policy, Run, RunSummary } from '../../formats/run.ts';
import { agreed, contradicted, type Finding, notDerived } from './findings.ts';
import { isRedacted, unlessRedacted } from './redaction.ts';

/** What a run and its summary have in common. */
type Outline = Pick<RunSummary, 'id' | 'campaign' | 'origin' | 'model' | 'stop' | 'follows'> & {
  attempts: Pick<AttemptSummary, 'outcome' | 'reason' | 'agent'>[];
};

/** What the index says around a run. */
export interface Planning {
  plan?: Plan;
  /** The run that it follows. */
  first?: RunSummary;
}

export function derivePlan(run: Run, planning: Planning): Finding {
  const { plan } = planning;
  const mismatch = findOriginMismatch(run) ?? findListingMismatch(run, planning);
  if (mismatch) return contradicted('plan', mismatch);
  if (!plan) return notDerived('plan', 'no-plan');
  const [policy, planned] = [run.policy, plan.policy] as Record<string, unknown>[];
  const other = Object.keys({ ...policy, ...planned }).filter((key) => !isSameJson(policy?.[key], planned?.[key]));
  if (other.join() === 'agent' && differsByRedaction(run.policy.agent, plan.policy.agent))
    return notDerived('plan', 'redacted');
  if (other.length > 0)
    return contradicted('plan', `Its policy is not its plan's: they differ in ${other.join(', ')}.`);
  const { start } = run;
  if (!start && plan.runtimes.length > 0)
    return contradicted('plan', 'It lacks the starting checks that its plan was made with.');
  if (start && !plan.runtimes.some((runtime) => isSameJson(runtime, start.runtime))) {
    const detail = 'Its starting code was checked on a runtime that its plan does not list.';
    return unlessRedacted(contradicted('plan', detail), [start.runtime, plan.runtimes]);
  }
  if (run.provider === plan.provider) return agreed('plan');
  // A live workspace may be restarted with another address between a run's plan and its calls.
  const isMoved = run.provider?.replace(ELSEWHERE, '') === plan.provider?.replace(ELSEWHERE, '');
  if (isMoved) return notDerived('plan', 'other-address');
  return unlessRedacted(contradicted('plan', "Its provider is not its plan's."), [run.provider, plan.provider]);
}

/** A plan of private tasks masks its agent's command and image, and never its limits. */
function differsByRedaction(ofRun?: AgentPolicy, planned?: AgentPolicy): boolean {
  const terms = (agent?: AgentPolicy): unknown => [
    agent?.limits,
    agent?.prompt,
    agent?.preset?.name,
    agent?.preset?.version,
  ];
  return isRedacted([ofRun, planned]) && isSameJson(terms(ofRun), terms(planned));
}

/** Only a run that calls a server makes calls, and only such a run or its later verification has a provider. */
function findOriginMismatch(run: Run): string | null {
  const { origin, provider, follows, attempts } = run;
  const isServed = callsServer(run) || origin === 'replay';
  const mayCall = origin === 'live' || (callsServer(run) && !follows);
  const fault =
    (!mayCall && attempts.some(({ calls }) => calls.length > 0) && 'it made calls') ||
    (isServed !== (provider !== null) && `it names ${isServed ? 'no' : 'a'} provider`) ||
    (origin === 'live' && follows && 'it follows another run') ||
    (origin === 'replay' && !follows && 'it follows no run');
  return fault ? `Its origin is ${origin}, and ${fault}.` : null;
}

/** The part of a plan that a summary answers to, so it holds for a run without files too. */
export function findListingMismatch(run: Outline, { plan, first }: Planning): string | null {
  const origin = run.follows && plan?.origin === 'live' ? 'replay' : plan?.origin;
  if (origin && run.origin !== origin) return `Its origin is ${run.origin}; its plan gives ${origin}.`;
  if (!first) return null;
  if (first.follows) return `It follows run ${first.id}, which is itself a later verification.`;
  if (first.campaign !== run.campaign) return `It has another campaign than run ${first.id}, which it follows.`;
  if (!first.attempts.some(isUnseen)) return `It follows run ${first.id}, which left no attempt without a verdict.`;
  return null;
}

/** The attempts must end exactly where the policy ends them. */
export function deriveAttempts(run: Outline, policy: Policy, planning: Planning): Finding {
  const available = countAnswers(run, policy, planning);
  const count = run.attempts.length;
  const stops = run.attempts.map(({ outcome, agent }, place) =>
    stoppingReason(policy, { number: place + 1, outcome, agent }, available ?? count),
  );
  const end = stops.findIndex(Boolean) + 1;
  if (end === 0) return contradicted('attempts', `It ends after attempt ${count}, and its policy asks for more.`);
  if (end < count) return contradicted('attempts', `Its policy ends it after attempt ${end}, and it has ${count}.`);
  const stop = stops[end - 1];
  if (stop !== run.stop) return contradicted('attempts', `It stopped for ${run.stop}; its policy gives ${stop}.`);
  if (stop !== NO_MORE_ANSWERS || available !== undefined) return agreed('attempts');
  return notDerived('attempts', run.follows ? 'no-first-run' : planning.plan ? 'uncounted-answers' : 'no-plan');
}

const answersByPlan = new WeakMap<Plan, Map<string, number | undefined>>();

/** How many answers the run could get. `undefined` where nothing at hand says. */
function countAnswers({ id, origin, follows }: Outline, policy: Policy, { plan, first }: Planning): number | undefined {
  if (follows) return first?.attempts.length;
  if (callsServer({ origin, policy })) return Number.POSITIVE_INFINITY;
  if (!plan) return undefined;
  if (!answersByPlan.has(plan)) answersByPlan.set(plan, new Map(plan.runs.map((run) => [run.id, run.answers])));
  return answersByPlan.get(plan)?.get(id);
}

export function findKindMismatch({ policy, attempts }: Run): string | null {
  const other = attempts.find(({ kind }, place) => kind !== kindOfAttempt(policy, place + 1));
  return other ? `Attempt ${other.number} is marked as ${other.kind}, which its policy does not give.` : null;
}
