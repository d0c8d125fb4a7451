import { LATEST_READER } from '../../../shared/derive/readers.ts';
import type { Files } from '../../../shared/formats/common.ts';
import { type Approach, type Origin, type Policy, SAVED_CHECKS } from '../../../shared/formats/run.ts';
import { selectAttempt } from '../../../shared/judge/outcome.ts';
import { type CheckReport, toUnchecked } from '../checking/report.ts';
import { withJournal } from '../journal/journal.ts';
import { CampaignSettings } from '../journal/records.ts';
import { openCatalog } from '../publish/catalog.ts';
import type { Order } from '../repairers/proposer.ts';
import type { SandboxOptions } from '../sandbox/open.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { notify } from '../system/events.ts';
import { type Workspace, workspaceAt } from '../system/workspace.ts';
import type { LoadedTask } from '../tasks/load.ts';
import type { CampaignResult } from './result.ts';
import { runCampaigns } from './start.ts';

export interface AnswerCampaign {
  workspace: Workspace;
  sandbox: Sandbox;
  /** Never `live`: that is kept for replies that this runner got from a model. */
  origin: Exclude<Origin, 'live'>;
  orders: Required<Order>[];
  /** How several answers of one run are taken. By default, each after the first is a correction. */
  approach?: Approach;
  maxSeconds?: number;
  wholeSuite?: number;
  group?: string;
  /** For `resume` to open the same sandbox. */
  sandboxOptions?: SandboxOptions;
  signal?: AbortSignal;
}

/** `most` is the most answers that any run has. */
export function policyOfAnswers(approach: Approach, most: number): Policy {
  return {
    approach,
    samples: approach === 'sample' ? most : 1,
    corrections: approach === 'correct' ? most - 1 : 0,
    feedback: 'exceptions',
    ...{ maxOutputTokens: null, temperature: null, thinking: null, timeoutSeconds: null },
    // No prompt was sent, but a policy must name one. Comparisons would take another number for a difference.
    prompt: 1,
    reader: LATEST_READER,
  };
}

/** Checks answers that are already at hand, as a campaign of their own, and leaves their runs in the outbox. */
export async function recordAnswers(recording: AnswerCampaign): Promise<CampaignResult> {
  const { workspace, sandbox, origin, orders, signal, wholeSuite, group } = recording;
  const most = orders.reduce((count, { answers }) => Math.max(count, answers.length), 1);
  const approach = recording.approach ?? (most > 1 ? 'correct' : 'single');
  const settings = CampaignSettings.parse({
    origin,
    policy: { ...policyOfAnswers(approach, most), ...(wholeSuite && { wholeSuite }) },
    caps: { usd: null, calls: null, tokens: null, seconds: recording.maxSeconds ?? null },
    calling: null,
    sandbox: recording.sandboxOptions ?? {},
  } satisfies CampaignSettings);
  const [result] = await withJournal(workspace, (journal) =>
    runCampaigns({ workspace, journal, sandbox, signal }, [{ settings, connection: null, orders }], group),
  );
  return result as CampaignResult;
}

/** Checks the files as a campaign of one run, and reports from that run's record, so that the two cannot differ. */
export async function checkAndSave(
  loaded: LoadedTask,
  files: Files,
  sandbox: Sandbox,
  options: SandboxOptions & { author: string },
): Promise<CheckReport> {
  const workspace = workspaceAt();
  const orders = [{ loaded, model: options.author, answers: [{ files }] }];
  const { runs, stopped } = await recordAnswers({
    workspace,
    sandbox,
    origin: 'imported',
    group: SAVED_CHECKS,
    orders,
    sandboxOptions: options,
  });
  const [saved] = runs;
  if (!saved?.bundle)
    return toUnchecked('error', stopped?.reason ?? 'unfinished', stopped?.message ?? 'The run did not finish.');
  const catalog = await openCatalog(workspace);
  const run = await catalog.readRun(catalog.findRun(saved.id));
  notify(`Saved as run ${run.id}.`);
  return { ...selectAttempt(run.attempts), start: run.start, run: run.id };
}
