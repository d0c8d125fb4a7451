import type { SandboxScope } from '../campaign/conduct.ts';
import type { CampaignResult } from '../campaign/result.ts';
import { runCampaign } from '../campaign/start.ts';
import { withJournal } from '../journal/journal.ts';
import { CampaignSettings } from '../journal/records.ts';
import { connect } from '../metering/connect.ts';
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

export type AskFlags = ModelFlags & AgentFlags & SandboxOptions & { model: string };

/** Asks a model to repair each task. Without consent to pay it contacts nobody, and returns the plan instead. */
export async function askModel(
  workspace: Workspace,
  chosen: LoadedTask[],
  flags: AskFlags,
  withSandbox: SandboxScope,
): Promise<CampaignResult | { error: string; plan: Estimate }> {
  const agent = toAgentPolicy(flags);
  const policy = { ...toPolicy(flags), ...(agent && { agent, prompt: agent.prompt }) };
  const [caps, asked] = [toCaps(flags), toCalling(flags)];
  const tasks = chosen.map(({ task }) => task);
  assertAnswerable(tasks, policy);
  const error = missingConsent(asked, caps, flags.allowPaid === true);
  if (error) return { error, plan: estimate(tasks, policy, asked, caps) };
  const connection = await connect(asked.endpoint, policy, flags.model);
  guardKeys(tasks, connection);
  if (connection.secrets.some((secret) => agent?.command.includes(secret))) {
    throw new InputError('--agent holds an API key. Take it out: the agent needs none, and its command is recorded.');
  }
  await assertFitsContext(tasks, policy, {
    wire: connection.wire,
    model: asked.endpoint.model,
    stated: flags.contextTokens,
  });
  return withJournal(workspace, async (journal) => {
    const calling = await withCurrentPrice(asked, caps, journal, connection, policy);
    const plan = estimate(tasks, policy, calling, caps);
    note(describeEstimate(plan));
    if (calling.isPaid) note(describeFiles(plan));
    const settings = CampaignSettings.parse({
      origin: 'live',
      policy,
      caps,
      calling,
      sandbox: flags,
    } satisfies CampaignSettings);
    const orders = chosen.map((loaded) => ({ loaded, model: calling.endpoint.model }));
    return withSandbox(flags, (sandbox, signal) =>
      runCampaign({ workspace, journal, sandbox, connection, signal }, settings, orders),
    );
  });
}
