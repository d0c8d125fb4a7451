import { type ModelFlags, toCalling, toCaps, toPolicy } from '../flags/model.ts';
import { withJournal } from '../journal/journal.ts';
import { Settings } from '../journal/records.ts';
import { connect } from '../models/connect.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import type { LoadedTask } from '../task/load.ts';
import { note } from '../terminal/output.ts';
import type { Workspace } from '../workspace.ts';
import { guardKeys, missingConsent, withCurrentPrice } from './consent.ts';
import { describeEstimate, describeFiles, type Estimate, estimate } from './estimate.ts';
import type { Lender } from './lender.ts';
import { noteResult } from './print.ts';
import type { CampaignResult } from './result.ts';
import { runCampaign } from './start.ts';

export type AskFlags = ModelFlags & SandboxOptions & { model: string };

/** Asks a model to repair each task. Without consent to pay it contacts nobody, and gives the plan instead. */
export async function askModel(
  workspace: Workspace,
  chosen: LoadedTask[],
  flags: AskFlags,
  lend: Lender,
): Promise<CampaignResult | { error: string; plan: Estimate }> {
  const [policy, caps, asked] = [toPolicy(flags), toCaps(flags), toCalling(flags)];
  const tasks = chosen.map(({ task }) => task);
  const error = missingConsent(asked, caps, flags.allowPaid === true);
  if (error) return { error, plan: estimate(tasks, policy, asked, caps) };
  const connection = await connect(asked.endpoint, policy, flags.model);
  guardKeys(tasks, connection);
  return withJournal(workspace, async (journal) => {
    const calling = await withCurrentPrice(asked, caps, journal, connection);
    const plan = estimate(tasks, policy, calling, caps);
    note(describeEstimate(plan));
    if (calling.isPaid) note(describeFiles(plan));
    const settings = Settings.parse({ origin: 'live', policy, caps, calling, sandbox: flags } satisfies Settings);
    const orders = chosen.map((loaded) => ({ loaded, model: calling.endpoint.model }));
    return lend(flags, (sandbox, signal) =>
      runCampaign({ workspace, journal, sandbox, connection, signal, onResult: noteResult }, settings, orders),
    );
  });
}
