import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { digestOf } from '../../../shared/digest.ts';
import { maskedName } from '../../../shared/evidence/index/format.ts';
import { type AgentPolicy, agentName } from '../../../shared/formats/agent.ts';
import type { Plan, RunSummary } from '../../../shared/formats/run.ts';
import { readText } from '../system/text.ts';
import type { Workspace } from '../system/workspace.ts';
import { parseTaskFile } from '../tasks/parse.ts';
import type { Outbox } from './outbox.ts';

/** Whether the task in a folder is private today. Its owner may have marked it after it was run. */
export function isPrivateNow({ state }: Workspace, folder?: string): boolean {
  const path = folder && resolve(state, '..', folder, 'task.toml');
  if (!path || !existsSync(path)) return false;
  const text = readText(path);
  // A fault in a file that may say so stops the publishing, and one in any other does not.
  return /^\s*["']?private\b/m.test(text) && parseTaskFile(path, text).file.private === true;
}

/** For each campaign, the contracts of the tasks that were private when it ran, or are now. */
export function privateContractsOf(outbox: Outbox): (campaign: string) => ReadonlySet<string> {
  const known = new Map<string, Set<string>>();
  const read = (campaign: string): Set<string> => {
    if (!outbox.plans.has(campaign)) return new Set();
    const { privateContracts, folders = [] } = outbox.plans.read(campaign);
    const now = folders.flatMap(({ contract, folder }) => (isPrivateNow(outbox.workspace, folder) ? contract : []));
    return new Set([...privateContracts, ...now]);
  };
  return (campaign) => {
    const contracts = known.get(campaign) ?? read(campaign);
    known.set(campaign, contracts);
    return contracts;
  };
}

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
