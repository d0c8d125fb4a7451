import type { CampaignSettings } from '../journal/records.ts';
import type { CampaignContext } from './conduct.ts';

/** Gives a campaign's work the places where its agent runs, if it has one, and closes them afterwards. */
export async function withAgents<T>(
  context: CampaignContext,
  { policy, sandbox }: CampaignSettings,
  work: (context: CampaignContext) => Promise<T>,
): Promise<T> {
  if (!policy.agent) return work(context);
  const { AgentPlaces } = await import('../repairers/agent/places.ts');
  const places = new AgentPlaces(policy.agent, context.sandbox, sandbox.image);
  // An install can take minutes, and an interruption should not wait for it.
  const close = (): void => void places.close();
  context.signal?.addEventListener('abort', close);
  try {
    return await work({ ...context, places });
  } finally {
    context.signal?.removeEventListener('abort', close);
    await places.close();
  }
}
