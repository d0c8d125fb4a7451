import type { Origin, Policy } from '../../../shared/formats/run.ts';
import type { SandboxScope } from '../campaign/conduct.ts';
import type { CampaignResult } from '../campaign/result.ts';
import { type CampaignOrder, runCampaigns } from '../campaign/start.ts';
import { withJournal } from '../journal/journal.ts';
import { CampaignSettings } from '../journal/records.ts';
import { type Connection, connect } from '../metering/connect.ts';
import { guardKeys, missingConsent, withCurrentPrice } from '../metering/consent.ts';
import { describeEstimate, describeFiles, type Estimate, estimate } from '../metering/estimate.ts';
import { assertAnswerable, assertFitsContext } from '../metering/fit.ts';
import { type ModelFlags, toCalling, toCaps, toPolicy } from '../metering/settings.ts';
import { type AgentFlags, toAgentPolicy } from '../repairers/agent/policy.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import { InputError } from '../system/errors.ts';
import type { Workspace } from '../system/workspace.ts';
import type { LoadedTask } from '../tasks/load.ts';
import { note } from './output.ts';

export type AskFlags = ModelFlags & AgentFlags & SandboxOptions & { origin?: Origin };

/** Asks each model to repair each task. Without consent to pay it contacts nobody, and returns the plans instead. */
export async function askModels(
  workspace: Workspace,
  chosen: LoadedTask[],
  {
    models,
    wholeSuite,
    analysisSeconds,
    ...flags
  }: AskFlags & Pick<Policy, 'wholeSuite' | 'analysisSeconds'> & { models: string[] },
  withSandbox: SandboxScope,
): Promise<CampaignResult[] | { error: string; plans: Estimate[] }> {
  const agent = toAgentPolicy(flags);
  const [policy, caps] = [
    {
      ...toPolicy(flags),
      ...(agent && { agent, prompt: agent.prompt }),
      ...(wholeSuite && { wholeSuite }),
      ...(analysisSeconds && { analysisSeconds }),
    },
    toCaps(flags),
  ];
  const all = models.map((model) => ({ model, asked: toCalling({ ...flags, model }) }));
  const tasks = chosen.map(({ task }) => task);
  assertAnswerable(tasks, policy);
  const error = all.map(({ asked }) => missingConsent(asked, caps, flags.allowPaid === true)).find(Boolean);
  if (error) return { error, plans: all.map(({ asked }) => estimate(tasks, policy, asked, caps)) };
  const connected = await Promise.all(
    all.map(async ({ model, asked }) => ({ asked, connection: await connect(asked.endpoint, policy, model) })),
  );
  // They have one server and one key.
  const connection = connected[0]?.connection as Connection;
  guardKeys(tasks, connection);
  if (connection.secrets.some((secret) => agent?.command.includes(secret))) {
    throw new InputError('--agent holds an API key. Take it out: the agent needs none, and its command is recorded.');
  }
  for (const { asked, connection } of connected) {
    await assertFitsContext(tasks, policy, {
      wire: connection.wire,
      model: asked.endpoint.model,
      stated: flags.contextTokens,
    });
  }
  return withJournal(workspace, async (journal) => {
    const campaigns: CampaignOrder[] = [];
    for (const { asked, connection } of connected) {
      const calling = await withCurrentPrice(asked, caps, journal, connection, policy);
      const plan = estimate(tasks, policy, calling, caps);
      note(describeEstimate(plan));
      if (calling.isPaid && campaigns.length === 0) note(describeFiles(plan));
      const settings = CampaignSettings.parse({
        origin: flags.origin ?? 'live',
        policy,
        caps,
        calling,
        sandbox: flags,
      } satisfies CampaignSettings);
      campaigns.push({
        settings,
        connection,
        orders: chosen.map((loaded) => ({ loaded, model: calling.endpoint.model })),
      });
    }
    if (models.length > 1) note('The models are asked in turn, and share the caps on dollars, calls and tokens.');
    return withSandbox(flags, (sandbox, signal) => runCampaigns({ workspace, journal, sandbox, signal }, campaigns));
  });
}
