import { hash } from 'node:crypto';
import { digestOf } from '../../../shared/digest.ts';
import { maskedName } from '../../../shared/evidence/index/format.ts';
import { type AgentPolicy, agentName } from '../../../shared/formats/agent.ts';
import type { Plan, RunSummary } from '../../../shared/formats/run.ts';

/** It differs from text to text, so that two private agents stay two entrants. */
function mask<T extends string | undefined>(text: T): T {
  return (text && `[redacted:private] ${hash('sha256', text).slice(0, 8)}`) as T;
}

/** A command or an image can name the project, its paths and its customers. A preset's command is our own. */
function maskAgent(agent: AgentPolicy): AgentPolicy {
  const { command, image, preset } = agent;
  const own = preset ? { preset: { ...preset, base: mask(preset.base) } } : { command: mask(command) };
  return { ...agent, ...own, image: mask(image) };
}

/** What the index says of a private run: its outcome and its costs, and nothing of its project. */
export function maskSummary(summary: RunSummary, agent?: AgentPolicy): RunSummary {
  const names = { task: maskedName(summary.contract), title: 'A private task' };
  return { ...summary, ...names, ...(agent && { agent: agentName(maskAgent(agent)) }) };
}

/** The same for a plan. What its `shown` runs show anyway stays, so that they can be checked against it. */
export async function maskPlan(plan: Plan, privateContracts: ReadonlySet<string>, shown: RunSummary[]): Promise<Plan> {
  const isPrivate = ({ contract }: Plan['runs'][number]): boolean => privateContracts.has(contract);
  if (!plan.runs.some(isPrivate)) return plan;
  const runs = plan.runs.map((run) => (isPrivate(run) ? { ...run, task: maskedName(run.contract) } : run));
  const runtimes = await Promise.all(
    plan.runtimes.map(async (runtime) => {
      const digest = await digestOf(runtime);
      if (shown.some((run) => run.runtime && digest.startsWith(run.runtime))) return runtime;
      return { ...runtime, image: mask(runtime.image), imageDigest: mask(runtime.imageDigest) };
    }),
  );
  const { agent } = plan.policy;
  const policy = agent && shown.length === 0 ? { ...plan.policy, agent: maskAgent(agent) } : plan.policy;
  return { ...plan, policy, runtimes, runs };
}
