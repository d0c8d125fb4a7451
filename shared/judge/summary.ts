import { digestOf } from '../digest.ts';
import { agentName } from '../formats/agent.ts';
import type { Attempt, AttemptSummary, Call, Run, RunSummary } from '../formats/run.ts';
import type { Decision } from '../formats/task.ts';
import { sumUsd } from '../money.ts';
import { changesBetween, countPassed, selectAttempt } from './outcome.ts';

const DECLINED_IN_BODY = [
  ...['bad-key', 'no-funds', 'budget-exhausted', 'forbidden', 'moderated', 'unknown-model'],
  ...['rate-limited', 'too-long', 'bad-request', 'model-loading'],
];

/** Uses nothing that sealing withholds, so a verifier can compute it again from any bundle. */
export async function summarizeRun(run: Run): Promise<RunSummary> {
  const { task, attempts } = run;
  const runtime = (attempts.find(({ execution }) => execution)?.execution ?? run.start)?.runtime;
  const totalOf = ({ execution }: Attempt): number =>
    (task.terms.suite ? ((execution ?? run.start)?.results ?? []) : task.terms.outline).length;
  return {
    id: run.id,
    campaign: run.campaign,
    task: task.id,
    title: task.terms.title,
    contract: task.contract,
    origin: run.origin,
    model: run.model,
    ...(run.policy.agent && { agent: agentName(run.policy.agent) }),
    approach: run.policy.approach,
    outcome: run.outcome,
    stop: run.stop,
    selected: selectAttempt(attempts).number,
    attempts: attempts.map((attempt, index) => summarizeAttempt(attempt, attempts[index - 1], totalOf(attempt))),
    ...(task.terms.decision && { decision: { expected: task.terms.decision, made: decisionOf(attempts) } }),
    runtime: runtime ? (await digestOf(runtime)).slice(0, 12) : null,
    ...summarizeCalls(attempts.flatMap(({ calls }) => calls)),
    ms: Math.max(0, Date.parse(run.finishedAt) - Date.parse(run.startedAt)),
    finishedAt: run.finishedAt,
    ...(task.terms.suite && { suite: true }),
    ...(run.follows && { follows: run.follows }),
  };
}

function summarizeAttempt(attempt: Attempt, previous: Attempt | undefined, total: number): AttemptSummary {
  const { whole, findings } = attempt.execution?.suite ?? {};
  const summary = {
    outcome: attempt.outcome,
    reason: attempt.reason,
    passed: countPassed(attempt.execution),
    total,
    ...(attempt.agent && { agent: { end: attempt.agent.end } }),
    ...(whole &&
      findings?.whole && {
        wholeSuite: { broke: findings.whole.broke.length, covered: findings.whole.covered, files: whole.files },
      }),
  };
  if (attempt.kind !== 'correction' || !attempt.execution || !previous?.execution) return summary;
  const { recovered, broke } = changesBetween(previous.execution, attempt.execution);
  const repeats = attempt.execution.candidate === previous.execution.candidate;
  return { ...summary, recovered: recovered.length, broke: broke.length, ...(repeats && { repeats }) };
}

/** The first reply that shows a decision counts: the hidden checks never choose among decisions. */
function decisionOf(attempts: Attempt[]): Decision | null {
  const first = attempts.find(({ outcome, proposal }) => outcome === 'clarify' || proposal);
  if (!first) return null;
  return first.outcome === 'clarify' ? 'clarify' : 'patch';
}

function summarizeCalls(calls: Call[]): Pick<RunSummary, 'calls' | 'unmetered' | 'tokens' | 'usd'> {
  const usages = calls.flatMap(({ usage }) => usage ?? []);
  const sum = (side: 'input' | 'output'): number => usages.reduce((total, usage) => total + usage[side], 0);
  return {
    calls: calls.length,
    unmetered: calls.filter((call) => !call.usage && !wasDeclined(call)).length,
    tokens: usages.length === 0 ? null : { input: sum('input'), output: sum('output') },
    usd: sumUsd(calls.map(({ chargedUsd }) => chargedUsd)),
  };
}

/** A 4xx other than a time-out or a conflict comes before any work, and so does a connection that never opened. */
export function wasDeclined({ status, reason }: Call): boolean {
  if (status === null) return reason === 'unreachable';
  // These statuses mean work, unless the body said otherwise: an error inside HTTP 200, or a model that still loads.
  if (status < 300 || status === 503) return DECLINED_IN_BODY.includes(reason);
  return status < 500 && status !== 408 && status !== 409;
}
