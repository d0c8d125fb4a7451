import { plural } from '../../../shared/text.ts';
import type { Campaign } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import { knownKeys } from '../metering/keys.ts';
import { openCatalog } from '../publish/catalog.ts';
import { openOutbox } from '../publish/outbox.ts';
import { notify } from '../system/events.ts';
import type { Workspace } from '../system/workspace.ts';
import { toRun } from './run-record.ts';

/**
 * Makes the bundles again that the journal names and the outbox lacks. A workspace that is moved during a run takes
 * its open journal along, while the bundles go to the old place.
 */
export async function rebuildBundles(workspace: Workspace, journal: Journal, campaign: Campaign): Promise<void> {
  // The live workspace shares an account, and takes words out of its visitors' bundles that the journal keeps.
  if (campaign.account !== campaign.id) return;
  const outbox = openOutbox(workspace);
  const absent = journal.runs.results(campaign.id).filter(({ id, bundle }) => bundle !== null && !outbox.hasRun(id));
  if (absent.length === 0) return;
  // A bundle has a random salt, so one that was published cannot be made again, and need not be.
  const published = new Set((await openCatalog(workspace)).runs.map(({ summary }) => summary.id));
  const lost = absent.filter(({ id }) => !published.has(id));
  if (lost.length === 0) return;
  const secrets = knownKeys(campaign.settings.calling?.endpoint.keyEnv);
  const tasks = journal.campaigns.contracts(campaign.id);
  await outbox.addPlan(journal.campaigns.plan(campaign.id), { secrets, tasks });
  for (const result of lost) {
    const ending = { attempts: journal.runs.attempts(result.id), stop: result.stop, isFinished: true };
    const started = journal.campaigns.task(campaign.id, result.task);
    const run = toRun(journal, campaign, journal.runs.planned(result.id), started, ending);
    const { bundle } = await outbox.addRun(run, { secrets });
    journal.runs.saveResult({ ...result, bundle });
  }
  notify(`Rebuilt ${plural(lost.length, 'missing bundle')} from the journal.`);
}
