import { existsSync } from 'node:fs';
import { canonicalJson } from '../../../shared/digest.ts';
import { openChecker } from '../checking/checker.ts';
import type { Campaign } from '../journal/campaigns.ts';
import type { Journal } from '../journal/journal.ts';
import { CampaignSettings, type ModelSettings } from '../journal/records.ts';
import { type Connection, connect } from '../metering/connect.ts';
import { missingConsent, withCurrentPrice } from '../metering/consent.ts';
import { toBaseUrl, toKeyEnv } from '../metering/endpoint.ts';
import { type SpendingFlags, toCaps } from '../metering/settings.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import { callsOf, type Sandbox } from '../sandbox/sandbox.ts';
import { InputError } from '../system/errors.ts';
import { notify } from '../system/events.ts';
import { newRecordId } from '../system/ids.ts';
import { isLoopback } from '../system/network.ts';
import type { Workspace } from '../system/workspace.ts';
import { loadTask } from '../tasks/load.ts';
import { withAgents } from './agents.ts';
import type { SandboxScope } from './conduct.ts';
import { conduct } from './conduct.ts';
import { rebuildBundles } from './rebuild.ts';
import { type CampaignResult, resultOf, unverified } from './result.ts';
import { lockCampaign } from './start.ts';

/** Only the flags that were typed: the rest stays as the campaign began. */
export interface ResumeFlags extends SpendingFlags, SandboxOptions {
  close?: boolean;
  baseUrl?: string;
  apiKeyEnv?: string;
}

/** Finishes what a campaign has left, and verifies again what the sandbox left open. A finished one stays as it is. */
export async function resumeCampaign(
  { workspace, journal }: { workspace: Workspace; journal: Journal },
  name: string | undefined,
  flags: ResumeFlags,
  withSandbox: SandboxScope,
): Promise<CampaignResult> {
  const { id } = journal.campaigns.find(name);
  const lock = await lockCampaign(journal, id);
  try {
    const campaign = journal.campaigns.find(id);
    await rebuildBundles(workspace, journal, campaign);
    const isClosing = campaign.isClosed || flags.close === true;
    if (!isClosing) await assertTasksUnchanged(journal, id);
    const unfinished = journal.runs.unfinished(id);
    const again = isClosing ? [] : unverified(journal.runs.results(id));
    if (unfinished.length + again.length === 0) return resultOf(journal, id);
    const mayCall = !isClosing && unfinished.some((run) => !journal.runs.planned(run).follows);
    const { settings, connection } = await amend(journal, campaign, flags, mayCall);
    await withSandbox({ ...settings.sandbox, queue: flags.queue }, async (sandbox, signal) => {
      if (!isClosing) await prepare(journal, id, sandbox);
      journal.atomically(() => {
        journal.campaigns.saveSettings(id, settings);
        if (isClosing) journal.campaigns.close(id);
        const follows = again.map((run) => ({ ...run, id: newRecordId(), follows: run.follows ?? run.id }));
        journal.runs.add(id, follows);
        if (canonicalJson(settings.caps) === canonicalJson(campaign.settings.caps)) return;
        for (const run of unfinished) journal.runs.note(run, 'caps-changed');
      });
      await withAgents({ workspace, journal, sandbox, connection, signal }, settings, (context) =>
        conduct(context, id),
      );
    });
    return resultOf(journal, id);
  } finally {
    lock.release();
  }
}

/** A folder that is gone was not edited, and the journal holds its own copy of the task. */
async function assertTasksUnchanged(journal: Journal, campaign: string): Promise<void> {
  for (const { id, contract, folder } of journal.campaigns.contracts(campaign)) {
    if (!existsSync(folder) || (await loadTask(folder)).task.contract === contract) continue;
    throw new InputError(
      `Task ${id} (${folder}) has changed since campaign ${campaign} began, and results under two contracts are never ` +
        `mixed. Undo the edit, or start a new campaign and close this one with patchdesk resume ${campaign} --close.`,
    );
  }
}

async function amend(
  journal: Journal,
  { settings: earlier }: Campaign,
  flags: ResumeFlags,
  mayCall: boolean,
): Promise<{ settings: CampaignSettings; connection: Connection | null }> {
  const caps = toCaps(flags, earlier.caps);
  const settings = CampaignSettings.parse({ ...earlier, caps, sandbox: { ...earlier.sandbox, ...flags } });
  if (!earlier.calling || !mayCall) return { settings, connection: null };
  const asked = amendCalling(earlier.calling, flags);
  const refusal = missingConsent(asked, caps, earlier.calling.isPaid || flags.allowPaid === true);
  if (refusal) throw new InputError(refusal);
  const connection = await connect(asked.endpoint, settings.policy);
  return {
    settings: { ...settings, calling: await withCurrentPrice(asked, caps, journal, connection, settings.policy) },
    connection,
  };
}

function amendCalling(earlier: ModelSettings, flags: ResumeFlags): ModelSettings {
  const keyEnv = flags.apiKeyEnv === undefined ? earlier.endpoint.keyEnv : toKeyEnv(flags.apiKeyEnv);
  const baseUrl = flags.baseUrl === undefined ? earlier.endpoint.baseUrl : toBaseUrl(flags.baseUrl, keyEnv);
  const isSameHost = new URL(baseUrl).origin === new URL(earlier.endpoint.baseUrl).origin;
  if (!isSameHost && !(isLoopback(baseUrl) && isLoopback(earlier.endpoint.baseUrl))) {
    throw new InputError('--base-url can correct a path or a local port. For another host, start a new campaign.');
  }
  return {
    endpoint: { ...earlier.endpoint, baseUrl, keyEnv },
    price: flags.price ?? earlier.price,
    isPaid: earlier.isPaid || flags.price !== undefined,
    parallel: flags.parallel ?? earlier.parallel,
    retryRefused: flags.retryRefused ?? earlier.retryRefused,
  };
}

/** No call is paid for while the sandbox that would check its reply is down. */
async function prepare(journal: Journal, campaign: string, sandbox: Sandbox): Promise<void> {
  const planned = journal.campaigns.plan(campaign).runtimes.map(canonicalJson);
  const tasks = journal.campaigns.contracts(campaign);
  const left = new Set(journal.runs.results(campaign).flatMap(({ task, bundle }) => (bundle === null ? task : [])));
  for (const { id } of tasks.filter(({ id, hasSuite }) => hasSuite && left.has(id))) {
    await openChecker(journal.campaigns.task(campaign, id), sandbox);
  }
  for (const image of new Set(tasks.flatMap(({ image, hasSuite }) => (hasSuite ? [] : [image])))) {
    const runtime = await callsOf(sandbox).prepare(image ?? undefined);
    if (planned.includes(canonicalJson(runtime))) continue;
    notify(
      `The runtime is now ${runtime.engine} with Python ${runtime.python}, unlike at the start. Each run records its own.`,
    );
  }
}
